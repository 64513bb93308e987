"""Which home a `db_path` stands for."""

import sqlite3
from pathlib import Path

from memlog import access
from memlog.errors import MemlogError
from memlog.exchange.importers import claw, databases
from memlog.home import Home
from memlog.jsonl import Tally


def home_at(db_path: Path) -> Home:
    """`<home>/memlog.db` is that home. Any other path gets a home of its own beside it.

    A database of claw's at the path is read into that home, and stays as it is.
    """
    path = db_path.expanduser().resolve()
    around, own = Home(path.parent), Home(f"{path}.memlog")
    holds_something = path.exists() and path.stat().st_size > 0
    if path == around.tables and (around.events.exists() or not holds_something):
        return around
    if holds_something:
        try:
            _read_in(own, path)
        except (OSError, sqlite3.Error) as error:
            raise MemlogError(f"Can't read {path}: {error}. Give another db_path.") from error
    return own


def _read_in(home: Home, path: Path) -> None:
    with databases.snapshot(path) as db:
        if not claw.recognises(db):
            raise MemlogError(f"{path} is not a database of claw's. Give another db_path.")
        with access.writing(home) as gate:
            claw.read_in(gate, db, Tally())
