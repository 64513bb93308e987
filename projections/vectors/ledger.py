"""What a generation of the vector index holds and still owes, readable without opening Chroma."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memlog import database
from memlog.home import Home
from memlog.projections import store
from memlog.projections.follower import Damaged, Stamp
from memlog.projections.generations import Generations

NAME = "vectors"
VERSION = 1
BATCH = 128  # records between two looks for newer ones; more than that is a backlog

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE stamps (name TEXT PRIMARY KEY, version INTEGER, basis TEXT, seq INTEGER, key TEXT);
CREATE TABLE held (id INTEGER, part INTEGER, project TEXT, digest BLOB, PRIMARY KEY (id, part));
CREATE TABLE owed (id INTEGER PRIMARY KEY, at INTEGER);
CREATE INDEX owed_by_time ON owed (at);
"""


@contextmanager
def open_ledger(generation: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    try:
        with closing(database.connect(generation / "ledger.db", create=create)) as db:
            yield db
    except sqlite3.Error as error:
        raise Damaged(NAME, error) from error


def read_stamp(home: Home) -> Stamp | None:
    """Its position moves only when nothing up to there is owed."""
    if not (generation := Generations(home.chroma).current()):
        return None
    with open_ledger(generation) as db:
        return store.read_stamp(db, NAME)


def progress(home: Home) -> tuple[int, int]:
    """How many passages the newest generation holds, and how many records it still owes."""
    with suppress(Damaged, OSError, ValueError):
        newest = max(home.chroma.glob("*/ledger.db"), key=lambda path: path.stat().st_ctime)
        with open_ledger(newest.parent) as db:
            sql = "SELECT (SELECT count(*) FROM held), count(*) FROM owed"
            return tuple(db.execute(sql).fetchone())
    return 0, 0


def basis(home: Home, model: str) -> str:
    return f"{store.basis_for_indexes(home.tables)} {model}"
