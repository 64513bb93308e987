"""`memlog.db`: opening it, and the bookkeeping that the projections in it share."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from memlog import database
from memlog.errors import MemlogError
from memlog.log.store import Position
from memlog.projections.follower import Damaged, Stamp
from memlog.projections.tables import schema

BUILT = "built"  # the stamp of the position from which `changed_records` lists the changes


@contextmanager
def open_tables(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    try:
        with closing(database.connect(path, create=create)) as db:
            version = _schema_version(db)
            try:
                yield db
            except sqlite3.Error as error:
                if _is_refused_sql(error) and not create and not _had_our_schema(db, version):
                    raise Damaged("tables", error) from error
                raise
    except (UnicodeDecodeError, msgspec.DecodeError, json.JSONDecodeError) as error:
        raise Damaged("tables", error) from error
    except sqlite3.Error as error:
        if database.is_damage(error) or not path.exists():
            raise Damaged("tables", error) from error
        if _is_refused_sql(error):
            raise RuntimeError(f"A query is wrong: {error}") from error
        raise MemlogError(f"Can't use {path}: {error}. {database.cure(path)}") from error


def _is_refused_sql(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR


def _schema_version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA schema_version").fetchone()[0])


def _had_our_schema(db: sqlite3.Connection, version_at_opening: int) -> bool:
    """Whether all that this release creates is there, and not thanks to a rebuild just now."""
    listing = "SELECT sql FROM sqlite_master WHERE type != 'index'"
    with closing(sqlite3.connect(":memory:")) as ours:
        ours.executescript(";".join(schema.statements(indexes=False)))
        lacking = set(ours.execute(listing)) - set(map(tuple, db.execute(listing)))
    return not lacking and _schema_version(db) == version_at_opening


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("PRAGMA synchronous = NORMAL")  # a commit lost to a power cut is simply redone
    db.execute("PRAGMA cache_size = -32000")
    with database.transaction(db):
        yield


def read_stamp(db: sqlite3.Connection, name: str) -> Stamp | None:
    row = db.execute(
        "SELECT version, basis, seq, key FROM stamps WHERE name = ?", (name,)
    ).fetchone()
    return Stamp(row[0], row[1], Position(row[2], row[3])) if row else None


def position_of(db: sqlite3.Connection, name: str) -> Position:
    stamp = read_stamp(db, name)
    return stamp.position if stamp else Position()


def write_stamp(db: sqlite3.Connection, name: str, stamp: Stamp) -> None:
    db.execute("REPLACE INTO stamps VALUES (?, ?, ?, ?, ?)", (name, *stamp[:2], *stamp.position))


def changed_since(db: sqlite3.Connection, after: int, limit: int = -1) -> list[int] | None:
    """The ids of the records written or deleted since. None if the tables were built later."""
    if after < position_of(db, BUILT).seq:
        return None
    sql = "SELECT item FROM changed_records WHERE seq > ? LIMIT ?"
    return [id_ for (id_,) in db.execute(sql, (after, limit))]


def skipped(path: Path) -> list[str]:
    """What the projectors failed on."""
    with open_tables(path) as db:
        return [f"{what} ({error})" for what, error in db.execute("SELECT * FROM skipped")]


def basis_for_indexes(path: Path) -> str:
    """New rules reword records, so an index is only as current as the tables it was built from."""
    with open_tables(path) as db:
        stamp = read_stamp(db, "tables")
    return f"tables:{stamp and stamp.version}"
