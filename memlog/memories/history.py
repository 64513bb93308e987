"""What has happened to a memory, and the events that add to that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memlog.events import (
    MemoryRemembered,
    MemoryRemoved,
    MemoryRestored,
)
from memlog.memories.entries import MemoryStoreError, timestamp
from memlog.projections.tables.memories import MemoryHistory


@dataclass
class Change:
    at: str
    what: str  # remembered, forgotten, decayed or restored
    category: str
    project: str
    value: str  # the one that it had then
    tags: list[str]
    author: str


def changes(histories: Sequence[MemoryHistory]) -> list[Change]:
    """Oldest first."""
    return sorted(
        (change for history in histories for change in _changes(history)), key=lambda c: c.at
    )


def _changes(history: MemoryHistory) -> Iterator[Change]:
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
        yield Change(
            at=timestamp(event.at),
            what=what,
            category=memory.category,
            project=history.project,
            value=memory.value,
            tags=list(memory.tags),
            author=memory.author,
        )


def value_keys(history: MemoryHistory) -> tuple[str, ...]:
    """All of them, so that an event still finds the memory when one value has been purged."""
    return tuple(event.key for event in history.events if isinstance(event.body, MemoryRemembered))


def require_one_project(histories: Sequence[MemoryHistory]) -> None:
    projects = {history.project_id: history.project for history in histories}
    if len(projects) > 1:
        names = ", ".join(sorted(name or '"" (global)' for name in projects.values()))
        raise MemoryStoreError(
            f"{histories[0].memory.name} is in several projects: {names}. Name one with --project."
        )
