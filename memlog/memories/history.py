"""What has happened to a memory, and the events that add to that."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memlog.events import MemoryRemembered, MemoryRemoved, MemoryRestored
from memlog.log.store import EventLog
from memlog.memories.entries import MemoryStoreError, timestamp
from memlog.memories.hidden import Hidden
from memlog.projections.tables.memories import MemoryHistory, histories


@dataclass
class Revision:
    at: str
    what: str  # remembered, forgotten, decayed or restored
    category: str
    project: str
    value: str  # the one that it had then
    tags: list[str]
    author: str


def changes(memories: Sequence[MemoryHistory]) -> list[Revision]:
    """Oldest first."""
    return sorted(
        (change for history in memories for change in _changes(history)), key=lambda c: c.at
    )


def _changes(history: MemoryHistory) -> Iterator[Revision]:
    memory = history.memory
    for event in history.events:
        match event.body:
            case MemoryRemembered():
                memory, what = event.body, "remembered"
            case MemoryRemoved(reason=reason):
                what = reason
            case MemoryRestored():
                what = "restored"
            case _:
                continue
        yield Revision(
            at=timestamp(event.at),
            what=what,
            category=memory.category,
            project=history.project,
            value=memory.value,
            tags=list(memory.tags),
            author=memory.author,
        )


def removed_memories(db: sqlite3.Connection, log: EventLog) -> list[MemoryHistory]:
    """Those that decayed, or that `MemoryStore.forget` removed."""
    keys = {key for event in log.of_type(MemoryRemoved) for key in event.body.keys}
    names = {e.body.name for e in log.events(keys=keys) if isinstance(e.body, MemoryRemembered)}
    return [history for name in names for history in histories(db, log, name) if history.removed]


def value_keys(history: MemoryHistory) -> tuple[str, ...]:
    """All of them, so that an event still finds the memory when one value has been purged."""
    return tuple(event.key for event in history.events if isinstance(event.body, MemoryRemembered))


def require_one_project(memories: Sequence[MemoryHistory | Hidden]) -> None:
    projects = {(each.project_id, each.project) for each in memories}
    if len(projects) > 1:
        names = ", ".join(sorted(name or '"" (global)' for _, name in projects))
        raise MemoryStoreError(
            f"{memories[0].memory.name} is in several projects: {names}. Name one with --project."
        )
