"""The SQLite file around the events. A file that isn't ours and whole is refused, untouched."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from memlog import database
from memlog.errors import MemlogError
from memlog.home import Home, write_atomically

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"mlog")

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE events (
    seq     INTEGER PRIMARY KEY,
    key     TEXT NOT NULL UNIQUE,
    type    TEXT NOT NULL,
    version INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    agent   TEXT NOT NULL,
    origin  TEXT NOT NULL,
    session TEXT NOT NULL,
    turn    TEXT NOT NULL,
    place   TEXT,
    payload TEXT
);
CREATE INDEX events_by_session ON events (session, type);
CREATE INDEX events_by_type ON events (type);
CREATE INDEX blank_events ON events (session, turn) WHERE payload IS NULL;
PRAGMA journal_mode = WAL;
"""


class LogDamaged(MemlogError):
    def __init__(self, home: Home, cause: object) -> None:
        super().__init__(
            f"{home.events} is damaged ({cause}) and was left as it is; new work waits in the "
            "spool. Run `memlog salvage`, with `--backup FILE` if you have one."
        )


def open_container(home: Home) -> sqlite3.Connection:
    """Creates the file in a new home."""
    if not home.events.exists():
        with home.create().lock("log"):
            if not home.events.exists():
                if home.tables.exists() and home.tables.stat().st_size:
                    raise LogDamaged(home, "it is missing, though memlog.db is there")
                create_container(home.events)
    if home.events.stat().st_size < 512:  # SQLite would take an empty file for a new database
        raise LogDamaged(home, "it has been cut short")
    db = database.connect(home.events)
    try:
        if not is_container(db):
            raise LogDamaged(home, "it is not a memlog log")
    except BaseException:
        db.close()
        raise
    return db


def is_container(db: sqlite3.Connection) -> bool:
    """Raises MemlogError for one of a newer format."""
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        return False
    if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
        raise MemlogError("The log was written by a newer memlog. Upgrade memlog.")
    return True


def create_container(path: Path) -> None:
    """The file appears whole or not at all, so a short one is always a damaged one."""
    draft = path.with_name(f".{path.name}.new")
    database.delete(draft)
    with closing(database.connect(draft, create=True)) as db:
        db.executescript(_SCHEMA)
    database.delete(path)
    draft.replace(path)


def origin_of(home: Home) -> str:
    """This home's id. It lives beside the log, so a copy of the log elsewhere gets its own."""
    path = home.path / "origin"
    if not path.exists():
        with home.create().lock("origin"):
            if not path.exists():
                write_atomically(path, os.urandom(8).hex().encode())
    return path.read_text("ascii", "replace").strip()
