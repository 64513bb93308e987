"""The SQLite file around the events. A file that isn't ours and whole is refused, untouched."""

import os
import sqlite3
from contextlib import closing, suppress
from itertools import starmap
from pathlib import Path

from memlog import database
from memlog.errors import MemlogError
from memlog.home import Home, write_atomically
from memlog.log import checksums, losses, migration
from memlog.log.rows import Row
from memlog.text import one_line

FORMAT = 3
APPLICATION_ID = int.from_bytes(b"mlog")

INSERT = f"INSERT OR IGNORE INTO events VALUES ({', '.join('?' * (len(Row._fields) + 1))})"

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
    payload TEXT,
    crc     INTEGER NOT NULL
);
CREATE INDEX events_by_session ON events (session, type);
CREATE INDEX events_by_type ON events (type);
CREATE INDEX blank_events ON events (session, turn) WHERE payload IS NULL;
CREATE INDEX edits_by_time ON events (at) WHERE agent = 'memlog';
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
        checksums.read_any_bytes(db)
        if _format_of(db) < FORMAT:
            _migrate(home, db)
        if _columns(db) != [*Row._fields, "crc"]:
            raise LogDamaged(home, "its table has the wrong columns")
    except BaseException:
        db.close()
        raise
    return db


def is_container(db: sqlite3.Connection) -> bool:
    """Raises MemlogError for one of a newer format."""
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        return False
    if _format_of(db) > FORMAT:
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


def _format_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(home: Home, db: sqlite3.Connection) -> None:
    """Into a fresh file, which then takes the old one's place in one transaction."""
    draft = home.migrated
    with home.create().lock("log"):
        try:
            if _format_of(db) < FORMAT:
                create_container(draft)
                with closing(database.connect(draft)) as fresh:
                    with database.transaction(fresh):
                        fresh.executemany(INSERT, starmap(_sealed, migration.judged(db)))
                    fresh.backup(db)
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            database.delete(draft)


def _sealed(row: Row, is_sound: bool) -> tuple[object, ...]:
    """A damaged row keeps what can be read of it, and stays damaged."""
    if is_sound:
        return *row, checksums.checksum(row)
    kept = (
        each.encode(errors="replace").decode() if isinstance(each, str) else each for each in row
    )
    return *(each if each is not None else "" for each in kept), checksums.DAMAGED


def flaw_in(db: sqlite3.Connection) -> str:
    """Reads every page, and compares the indexes with the rows. "" if all is well."""
    verdict = str(db.execute("PRAGMA integrity_check(1)").fetchone()[0])
    if verdict != "ok":
        return one_line(verdict.encode(errors="replace").decode())
    listing = "SELECT name, sql FROM sqlite_master"
    with closing(sqlite3.connect(":memory:")) as fresh:
        fresh.executescript(_SCHEMA)
        ours = dict(fresh.execute(listing))
    changed = [name for name, sql in db.execute(listing) if ours.get(name, sql) != sql]
    return f"the definition of {changed[0]} has changed" if changed else ""


def _columns(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info('events')")]


def origin_of(home: Home) -> str:
    """This home's id. It lives beside the log, so a copy of the log elsewhere gets its own."""
    path = home.path / "origin"
    if witness := losses.witness(home):  # which has a checksum
        with suppress(OSError):
            if not path.exists() or path.read_bytes().strip() != witness.origin.encode():
                write_atomically(path, witness.origin.encode())
        return witness.origin
    if not path.exists():
        with home.create().lock("origin"):
            if not path.exists():
                write_atomically(path, os.urandom(8).hex().encode())
    return path.read_text("ascii", "replace").strip()
