"""`memlog.db`: opening it, and the bookkeeping that the projections in it share."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from memlog import database
from memlog.errors import MemlogError
from memlog.log.store import EventLog, Position
from memlog.projections.follower import Damaged, Stamp


@contextmanager
def open_tables(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    try:
        with closing(database.connect(path, create=create)) as db:
            schema = _schema_version(db)
            try:
                yield db
            except sqlite3.Error as error:
                if _is_refused_sql(error) and not create and not _had_our_schema(db, schema):
                    raise Damaged("tables", error) from error
                raise
    except (UnicodeDecodeError, msgspec.DecodeError, json.JSONDecodeError) as error:
        raise Damaged("tables", error) from error
    except (TypeError, AttributeError) as error:  # a damaged row may give values of any type
        if database.is_sound(path):
            raise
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
        for name in ("tables", "summaries"):
            ours.executescript((Path(__file__).parent / name / "schema.sql").read_text("utf-8"))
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


def put(db: sqlite3.Connection, table: str, row: Mapping[str, Any]) -> None:
    """Insert or replace a row. Lists go in as JSON."""
    values = [as_json(v) if isinstance(v, (list, tuple)) else v for v in row.values()]
    db.execute(_replace_into(table, *row), values)


@cache
def _replace_into(table: str, *columns: str) -> str:
    return f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def mark(db: sqlite3.Connection, feed: str, items: Iterable[int | str], seq: int) -> None:
    """Tell the projections downstream that these records or sessions changed, or went."""
    db.executemany(f"REPLACE INTO {feed} VALUES (?, ?)", ((item, seq) for item in items))


def changed(
    db: sqlite3.Connection, log: EventLog, feed: str, after: Position, goal: Position, about: int
) -> tuple[list[Any], Position]:
    """The next `about` items marked in a feed, and the position that dealing with them reaches."""
    sql = f"SELECT seq FROM {feed} WHERE seq > ? AND seq < ? ORDER BY seq LIMIT 1 OFFSET ?"
    if stop := db.execute(sql, (after.seq, goal.seq, about)).fetchone():
        goal = next((Position(row.seq, row.key) for row in log.outlines(seqs=stop)), goal)
    rows = db.execute(f"SELECT item FROM {feed} WHERE seq > ? AND seq <= ?", (after.seq, goal.seq))
    return [item for (item,) in rows], goal


def skipped(path: Path) -> list[str]:
    """What the projectors failed on."""
    with open_tables(path) as db:
        return [f"{what} ({error})" for what, error in db.execute("SELECT * FROM skipped")]


def basis_for_indexes(path: Path) -> str:
    """New rules reword records, so an index is only as current as the tables it was built from."""
    with open_tables(path) as db:
        return " ".join(
            f"{n}:{v}" for n, v in db.execute("SELECT name, version FROM stamps ORDER BY name")
        )
