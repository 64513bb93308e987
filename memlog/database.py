"""The one way that memlog opens SQLite files.

Connections last for one operation, so no process keeps reading a file that has been replaced.
Writers hold a file lock: SQLite up to 3.51.2 can corrupt a WAL when two connections write and
checkpoint at once, and processes that race to switch a file to WAL get SQLITE_BUSY.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

# `column IN_LIST` takes one parameter, from `as_list`, however long the list is.
IN_LIST = "IN (SELECT value FROM json_each(?))"


def as_list(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


def connect(path: Path, *, create: bool = False) -> sqlite3.Connection:
    if create and not path.exists():
        path.touch(0o600)
    db = sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=10, isolation_level=None)
    db.row_factory = sqlite3.Row
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def run_script(db: sqlite3.Connection, script: str) -> None:
    """Like `executescript`, which would commit the transaction around it."""
    for statement in script.split(";\n"):
        db.execute(statement)


def delete(path: Path) -> None:
    """With its WAL, which SQLite would otherwise apply to the next file of that name."""
    for suffix in ("-wal", "-shm", "-journal", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0)
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def scrub(db: sqlite3.Connection) -> None:
    """Rewrite the file, so that deleted bytes are in neither its free pages nor its WAL."""
    db.execute("VACUUM")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another program is still reading it")
