"""Errors that a user can act on. Each message is one line with the cause and the cure."""

import sqlite3


class MemlogError(Exception):
    """Shown as it is, with no traceback."""


class NotFound(MemlogError):
    """An id or a name matches nothing."""


class Busy(MemlogError):
    """Another process held a lock for longer than the caller would wait."""


FAILURES = (MemlogError, OSError, sqlite3.Error)  # of the surroundings, and so no bugs


def explained(error: Exception) -> str:
    """Without an error number, which tells a user nothing."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
