"""Telling a stored row from a damaged one, by the checksum in its last column."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from memlog.log.rows import Row

DAMAGED = -1  # in place of a checksum, which no row then matches


def checksum(row: Row) -> int:
    return zlib.crc32("\0".join(map(str, row)).encode(errors="surrogateescape"))


def read_any_bytes(db: sqlite3.Connection) -> None:
    """So that a row which is no text any more fails its checksum, and not the whole query."""
    db.text_factory = partial(str, encoding="utf-8", errors="surrogateescape")


def judge(stored: Sequence[Any]) -> tuple[Row, bool]:
    """A row of `events`, and whether it is sound."""
    row = Row._make(stored[:-1])
    return row, checksum(row) == stored[-1]


def judged(db: sqlite3.Connection, where: str = "true") -> Iterator[tuple[Row, bool]]:
    return map(judge, db.execute(f"SELECT * FROM events WHERE {where}"))


def damaged(db: sqlite3.Connection) -> list[int]:
    return [row.seq for row, sound in judged(db) if not sound]
