"""Errors that a user can act on. Each message is one line with the cause and the cure."""

import sqlite3


class MemlogError(Exception):
    """Shown as it is, with no traceback."""


class NotFound(MemlogError):
    """An id or a name matches nothing."""


class Busy(MemlogError):
    """Another process held a lock for longer than the caller would wait."""


FAILURES = (MemlogError, OSError, sqlite3.Error)  # of the surroundings, and so no bugs
