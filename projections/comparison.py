"""Telling how a live projection differs from a rebuilt one."""

import sqlite3
from collections.abc import Container, Mapping
from typing import Any

from memlog.text import counted


def differing_files(
    live: sqlite3.Connection, fresh: sqlite3.Connection, but: Container[str]
) -> list[str]:
    """In the definitions that `fresh` has, or else in the rows of its tables."""
    listing = "SELECT name, sql FROM sqlite_master"
    wanted = dict(fresh.execute(listing))
    found = {name: sql for name, sql in live.execute(listing) if name in wanted}
    tables = fresh.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    return differing("definitions", found, wanted) or [
        line
        for (table,) in tables
        if table not in but
        for line in differing(table, digests(live, table), digests(fresh, table))
    ]


def digests(db: sqlite3.Connection, table: str) -> dict[Any, int]:
    """A number for the rows with each first column, so that large tables fit in memory."""
    found: dict[Any, int] = {}
    for row in db.execute(f"SELECT * FROM {table}"):
        found[row[0]] = found.get(row[0], 0) + hash(tuple(row))
    return found


def differing(what: str, live: Mapping[Any, object], fresh: Mapping[Any, object]) -> list[str]:
    kinds = {
        "missing": [item for item in fresh if item not in live],
        "not from the log": [item for item in live if item not in fresh],
        "different": [item for item in live if item in fresh and live[item] != fresh[item]],
    }
    return [
        f"{what}: {counted(len(items), 'entry', 'entries')} {kind}, such as {items[0]}"
        for kind, items in kinds.items()
        if items
    ]
