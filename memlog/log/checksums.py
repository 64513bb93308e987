"""Telling a stored row from a damaged one.

The checksums have a table of their own, so releases that know nothing of them can share the log.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import get_type_hints

import msgspec

from memlog.log.rows import Row, to_place

SCHEMA = """
CREATE TABLE IF NOT EXISTS checksums (seq INTEGER PRIMARY KEY, crc INTEGER NOT NULL);
CREATE TRIGGER IF NOT EXISTS purged_checksums AFTER UPDATE ON events WHEN new.payload ISNULL
    BEGIN DELETE FROM checksums WHERE seq = new.seq; END
"""
DAMAGED = -1  # in place of a checksum, which no row then matches

_TYPES = tuple(get_type_hints(Row).values())
_BACKLOG = 500  # older rows that get their checksum with each write


def checksum(row: Row) -> int:
    return zlib.crc32("\0".join(map(str, row)).encode(errors="surrogateescape"))


def is_sound(row: Row, crc: object) -> bool:
    """A row with no checksum can only be judged by its form."""
    if crc is not None:
        return checksum(row) == crc
    try:
        "".join(map(str, row)).encode()
        if row.place:
            to_place(row.place)
        if row.payload:
            msgspec.json.decode(row.payload, type=msgspec.Raw)
    except (ValueError, TypeError, RecursionError):
        return False
    return all(map(isinstance, row, _TYPES))


def column(db: sqlite3.Connection) -> str:
    """SQL for the checksum of a row of `events`. Also lets `db` read bytes that are no text."""
    db.text_factory = partial(str, encoding="utf-8", errors="surrogateescape")
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'checksums'").fetchone():
        return "(SELECT crc FROM checksums WHERE checksums.seq = events.seq)"
    return "NULL"


def judged(db: sqlite3.Connection, where: str = "true") -> Iterator[tuple[Row, bool]]:
    """Each row of a log or a backup, and whether it is sound."""
    for *fields, crc in db.execute(f"SELECT *, {column(db)} FROM events WHERE {where}"):
        row = Row._make(fields)
        yield row, is_sound(row, crc)


def damaged(db: sqlite3.Connection) -> list[int]:
    """The seqs of the rows that aren't sound, or have left only their checksum."""
    seqs = [row.seq for row, sound in judged(db) if not sound]
    if column(db) != "NULL":
        sql = "SELECT seq FROM checksums EXCEPT SELECT seq FROM events"
        seqs += (seq for (seq,) in db.execute(sql))
    return sorted(seqs)


def seal(db: sqlite3.Connection, rows: Iterable[tuple[Row, bool]]) -> None:
    sums = [(row.seq, checksum(row) if sound else DAMAGED) for row, sound in rows]
    db.executemany("REPLACE INTO checksums VALUES (?, ?)", sums)


def seal_older(db: sqlite3.Connection) -> None:
    """What an older release wrote: all since our last write, and a part of what came before."""
    seal(db, judged(db, "seq > (SELECT max(seq) FROM checksums)"))
    first = "coalesce((SELECT min(seq) FROM checksums), 1 << 62)"
    seal(db, judged(db, f"seq < {first} ORDER BY seq DESC LIMIT {_BACKLOG}"))
