"""The reader for the database of `claw memory`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from memlog.capture.gate import Gate
from memlog.capture.redaction.screening import screen
from memlog.events import Body, Event, MemoryRemembered, Place
from memlog.events.memories import CATEGORIES
from memlog.exchange.importers import databases
from memlog.exchange.importers.databases import Fields, listed, time_in
from memlog.jsonl import Tally

SOURCE = "claw"
_FOLDER_VARIABLES = ("SUPERPOWERS_DATA_DIR", "CLAUDE_SUPERPOWERS_DATA_DIR")


def usual_path() -> Path:
    folder = next(filter(None, map(os.environ.get, _FOLDER_VARIABLES)), "~/.claude-superpowers")
    return Path(folder, "memory.db").expanduser()


def recognises(db: sqlite3.Connection) -> bool:
    found = databases.columns(db, "memories")  # memlog has such a table too, with an author
    return {"id", "category", "key", "value", "accessed_at"} <= found and "author" not in found


def read_in(gate: Gate, db: sqlite3.Connection, tally: Tally) -> None:
    events: list[Event] = []
    for row in databases.rows(db, "memories"):
        try:
            events += _news(gate, _remembered(row))
            tally.events += 1
        except ValueError as error:
            tally.reject(f"claw's memory {row['id']}", error)
    tally.new += gate.record(*events)


def _remembered(row: Fields) -> Event:
    created = accessed = time_in(row, "created_at")
    with suppress(ValueError):
        accessed = time_in(row, "accessed_at")
    category, tags = row["category"], listed(row["tags"])
    if category not in CATEGORIES:
        category, tags = "fact", [*tags, category]
    return Event(
        key=f"{SOURCE}:{row['id']}-{created}",  # the time tells one database's row from another's
        at=created,
        agent=SOURCE,
        place=Place(name=row["project"]) if row["project"] else None,
        body=MemoryRemembered(
            name=row["key"],
            value=row["value"],
            category=category,
            author="user",
            tags=tuple(tags),
            accessed_at=accessed,
            access_count=int(row["access_count"] or 0),
        ),
    )


def _news(gate: Gate, event: Event) -> Iterator[Event]:
    """claw changes rows in place, so one that came in before counts again if it reads otherwise."""
    assert isinstance(event.body, MemoryRemembered)
    alike = gate.log.events(key_prefix=event.key)
    versions = [each for each in alike if f"{each.key}/".startswith(f"{event.key}/")]
    if not versions:
        yield event
        return
    body = _without_use(screen(event.body, gate.redactor))
    if body != _without_use(max(versions, key=lambda version: version.order).body):
        at = max(event.body.accessed_at, event.at + 1)
        yield replace(event, key=f"{event.key}/{at}", at=at, body=body)


def _without_use(memory: Body) -> Body:
    return replace(memory, accessed_at=0, access_count=0)
