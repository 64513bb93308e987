"""The one way that memlog opens SQLite files.

Connections last for one operation, so no process keeps reading a file that has been replaced.
Writers hold a file lock: SQLite up to 3.51.2 can corrupt a WAL when two connections write and
checkpoint at once, and processes that race to switch a file to WAL get SQLITE_BUSY.
"""

import json
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memlog import locks, wiping
from memlog.loopback import NO_WINDOW

# `column IN_LIST` takes one parameter, from `as_list`, however long the list is.
IN_LIST = "IN (SELECT value FROM json_each(?))"

_PATIENCE_MS = 10_000
_CANT_WRITE = (
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN),
    *(sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL),
)
_NOISE = ("Could not decode to UTF-8", "malformed JSON", "unsupported file format")  # no codes


def as_list(values: Iterable[int | str]) -> str:
    return json.dumps(list(values))


def connect(path: Path, *, create: bool = False) -> sqlite3.Connection:
    """Where the file can't be written, or a suspended process has locked it, it only reads."""
    if create and not path.exists():
        path.touch(0o600)
    db = _open(path, "mode=rw")
    if not create and _is_out_of_order(db, path):
        db.close()
        return _open_without_writing(path)
    db.execute(f"PRAGMA busy_timeout = {_PATIENCE_MS}")
    return db


def uri_of(path: Path, options: str) -> str:
    uri = path.absolute().as_uri()
    if not uri.startswith("file:///"):  # SQLite wants a share's server in the path
        uri = uri.replace("file:", "file://", 1)
    return f"{uri}?{options}"


def _open(path: Path, options: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri_of(path, options), uri=True, timeout=0.1, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA secure_delete = ON")
    return db


def _is_out_of_order(db: sqlite3.Connection, path: Path) -> bool:
    """Even a reader of a WAL writes: it shares an index of it with the other connections."""
    try:
        db.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        if _code(error) == sqlite3.SQLITE_BUSY:
            return bool(locks.suspended_holder(path.parent / "run"))
        return _code(error) in _CANT_WRITE
    return False


def _open_without_writing(path: Path) -> sqlite3.Connection:
    """It takes no locks, which nobody needs while nobody can write."""
    if not path.with_name(f"{path.name}-wal").exists():
        return _open(path, "mode=ro&immutable=1")
    db = _open(path, f"mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none")
    db.execute("PRAGMA locking_mode = EXCLUSIVE")  # keeps the WAL's index in memory
    return db


@contextmanager
def open_disposable(path: Path) -> Iterator[sqlite3.Connection]:
    """A file that only saves time. If it is itself why something fails, it is deleted."""
    try:
        with closing(connect(path, create=True)) as db:
            yield db
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if _code(error) in (*_CANT_WRITE, sqlite3.SQLITE_BUSY):
            raise
        delete(path)
        raise sqlite3.DatabaseError(f"{path} was damaged, and will be made again") from error


def cure(path: Path) -> str:
    """For an error that is no damage."""
    return locks.suspended_holder(path.parent / "run") or (
        "Check the disk's free space, the file's permissions, and that no other program locks it."
    )


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def delete(path: Path) -> None:
    delete_journals(path)
    path.unlink(missing_ok=True)


def delete_journals(path: Path) -> None:
    """SQLite would apply them to the next file of that name."""
    for suffix in ("-wal", "-shm", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def is_damage(error: Exception) -> bool:
    if isinstance(error, UnicodeDecodeError) or str(error).startswith(_NOISE):
        return True
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_sound(path: Path) -> bool:
    """Reads every page, and compares the indexes with the rows."""
    with suppress(sqlite3.Error, UnicodeDecodeError), closing(connect(path)) as db:
        return bool(db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    return False


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def scrub(db: sqlite3.Connection) -> None:
    """Leave deleted bytes in neither the file nor its WAL. Connections zero what they free."""
    path = db.execute("PRAGMA database_list").fetchone()[2]
    if is_huge := db.execute("PRAGMA page_count").fetchone()[0] >= wiping.MOST_PAGES:
        db.execute("VACUUM")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another program is still reading it")
    if not is_huge:
        import subprocess

        with transaction(db):
            wiper = subprocess.run(
                [sys.executable, "-I", "-S", wiping.__file__, path],
                capture_output=True,
                creationflags=NO_WINDOW,
            )
            if wiper.returncode:
                raise sqlite3.OperationalError("its unused bytes can't be overwritten")
            # A cached page would be written again as it was read. A commit empties other caches.
            db.execute(f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]}")
        db.execute("PRAGMA shrink_memory")
