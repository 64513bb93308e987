"""Formats 1 and 2 had no column for a row's checksum. Format 2 kept it in a table of its own."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, get_type_hints

import msgspec

from memlog.log import checksums
from memlog.log.rows import Row, to_place

_TYPES = tuple(get_type_hints(Row).values())


def judge(db: sqlite3.Connection, stored: Sequence[Any]) -> tuple[Row, bool]:
    """A row of a log or a backup of any format, and whether it is sound."""
    row = Row._make(stored[: len(Row._fields)])
    if stored[len(row) :] not in ((), (None,)):  # it is NULL behind a newer file's first page
        return checksums.judge(stored)
    with suppress(sqlite3.DatabaseError):
        for (crc,) in db.execute("SELECT crc FROM checksums WHERE seq = ?", (row.seq,)):
            return row, checksums.checksum(row) == crc
    return row, _is_well_formed(row)


def judged(db: sqlite3.Connection) -> Iterator[tuple[Row, bool]]:
    checksums.read_any_bytes(db)
    return (judge(db, stored) for stored in db.execute("SELECT * FROM events"))


def _is_well_formed(row: Row) -> bool:
    try:
        "".join(map(str, row)).encode()
        if not all(map(isinstance, row, _TYPES)):
            return False
        if row.place:
            to_place(row.place)
        if row.payload:
            msgspec.json.decode(row.payload, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return True
