"""Structs as the rows of a session."""

import sqlite3
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from memlog.projections import store

T = TypeVar("T", bound=Struct)


def select(db: sqlite3.Connection, kind: type[T], rest: str, *values: object) -> list[T]:
    """`rest` follows `FROM`. A field that is no text, number or truth value is stored as JSON."""
    decoders = _decoders(kind)
    rows = db.execute(f"SELECT {', '.join(map(_quoted, decoders))} FROM {rest}", values)
    return [
        kind(
            **{name: read(value) for (name, read), value in zip(decoders.items(), row, strict=True)}
        )
        for row in rows
    ]


def matching(**columns: object) -> tuple[str, list[object]]:
    """A condition and its values. None matches anything."""
    given = {name: value for name, value in columns.items() if value is not None}
    return " AND ".join(f"{name} = ?" for name in given) or "true", list(given.values())


def replace(
    db: sqlite3.Connection, table: str, session: str, rows: Iterable[Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """Make these the session's rows, and return the old and new ones that differ."""
    new = [{name: _stored(value) for name, value in row.items()} for row in rows]
    names = list(new[0]) if new else []
    sql = f"SELECT rowid AS rowid, * FROM {table} WHERE session_id = ?"
    gone = {
        tuple(row[name] for name in names or row.keys()): row for row in db.execute(sql, (session,))
    }
    added = [row for row in new if gone.pop(tuple(row.values()), None) is None]
    db.executemany(f"DELETE FROM {table} WHERE rowid = ?", ((row[0],) for row in gone.values()))
    for row in added:
        store.put(db, table, {_quoted(name): value for name, value in row.items()})
    return [*map(dict, gone.values()), *added]


@cache
def _decoders(kind: type[Struct]) -> dict[str, Any]:
    return {
        field.name: field.type
        if field.type in (str, int, bool)
        else msgspec.json.Decoder(field.type).decode
        for field in msgspec.structs.fields(kind)
    }


def _stored(value: object) -> object:
    return value if isinstance(value, str | int) else store.as_json(value)


def _quoted(name: str) -> str:
    return f'"{name}"'
