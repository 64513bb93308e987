"""Whether an event holds a text, in any form in which a search finds it or a command prints it."""

import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from memlog.errors import MemlogError
from memlog.events.texts import change_texts
from memlog.log.rows import Row, declared_as
from memlog.projections.records import all_records
from memlog.text import printable
from memlog.words import fold


def matcher(db: sqlite3.Connection, text: str) -> Callable[[Row], bool]:
    if not (wanted := _plain(printable(text))):
        raise MemlogError("There is no visible text to match.")

    def holds(recorded: str) -> bool:
        shown = printable(recorded)  # an escape may split a word, or hold one, as a link does
        return wanted in _plain(shown) or (shown != recorded and wanted in _plain(recorded))

    # The rules put a call in words of their own.
    by_rules = (r for r in all_records(db) if r.kind == "observation" and r.author == "rules")
    worded = {record.key for record in by_rules if not record.corrected and holds(record.wording)}
    return lambda row: row.key in worded or any(map(holds, _texts(row)))


def _plain(text: str) -> str:
    return " ".join(fold(text).casefold().split())


def _texts(row: Row) -> list[str]:
    texts: list[str] = []

    def collect(value: Any) -> Any:
        texts.extend(_leaves(value))
        return value

    if row.payload:
        change_texts(msgspec.json.decode(row.payload), declared_as(row), collect)
    return texts


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield str(value)
