"""Structs as rows, and back. A column has the name of the attribute that it holds."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

import msgspec

from memlog.projections.tables import schema

T = TypeVar("T")
Values = tuple[Any, ...]

_encode = msgspec.json.Encoder().encode


class _Table(NamedTuple):
    columns: tuple[str, ...]
    json: frozenset[str]


@cache
def _tables() -> dict[str, _Table]:
    db = sqlite3.connect(":memory:")
    db.executescript(";".join(schema.statements(indexes=False)))
    found = {}
    for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        types = dict(db.execute("SELECT name, type FROM pragma_table_info(?)", (table,)))
        found[table] = _Table(tuple(types), frozenset(n for n in types if types[n] == "JSON_TEXT"))
    db.close()
    return found


def as_json(value: object) -> str:
    return _encode(value).decode()


def as_rows(table: str, items: Iterable[T], **computed: Callable[[T], object]) -> list[Values]:
    columns, json = _tables()[table]
    computed["whole"] = lambda item: item
    getters = [(computed.get(name) or attrgetter(name), name in json) for name in columns]
    return [
        tuple([_encode(get(item)).decode() if is_json else get(item) for get, is_json in getters])
        for item in items
    ]


def insert(db: sqlite3.Connection, table: str, rows: Iterable[Values]) -> None:
    marks = ", ".join("?" * len(_tables()[table].columns))
    db.executemany(f"REPLACE INTO {table} VALUES ({marks})", rows)


def replace_rows(
    db: sqlite3.Connection, table: str, where: str, values: Values, rows: Iterable[Values]
) -> list[Values]:
    """Make these the rows that meet the condition. Returns those that came or went."""
    columns = ", ".join(f'"{name}"' for name in _tables()[table].columns)
    found = db.execute(f"SELECT rowid, {columns} FROM {table} WHERE {where}", values)
    old, new = {tuple(row)[1:]: row[0] for row in found}, dict.fromkeys(rows)
    gone, come = [row for row in old if row not in new], [row for row in new if row not in old]
    db.executemany(f"DELETE FROM {table} WHERE rowid = ?", ((old[row],) for row in gone))
    insert(db, table, come)
    return [*gone, *come]


def value_in(table: str, column: str, row: Values) -> Any:
    return row[_tables()[table].columns.index(column)]


def select(
    db: sqlite3.Connection, kind: type[T], table: str, rest: str, *values: object
) -> list[T]:
    """`rest` follows WHERE."""
    cursor = db.execute(f"SELECT * FROM {table} WHERE {rest}", values)
    if "whole" in _tables()[table].columns:
        return [msgspec.json.decode(row["whole"], type=kind) for row in cursor]
    json = _tables()[table].json

    def fields(row: Mapping[str, Any]) -> dict[str, Any]:
        return dict(row) | {name: msgspec.json.decode(str(row[name])) for name in json}

    return [msgspec.convert(fields(row), kind, strict=False) for row in cursor]


def all_of(*conditions: Any) -> tuple[str, list[object]]:
    """Each condition is its SQL and then its values, or else something false."""
    given = [("true",), *filter(None, conditions)]
    return " AND ".join(sql for sql, *_ in given), [v for _, *values in given for v in values]
