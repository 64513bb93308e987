"""What has happened to a memory, and the events that add to that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from memlog.events import (
    Body,
    Event,
    MemoryRemembered,
    MemoryRemoved,
    MemoryRestored,
    Place,
    new_event,
)
from memlog.projections.tables.memories import Life
from memlog.services.memories.entries import MemoryStoreError, timestamp


@dataclass
class Change:
    at: str
    what: str  # remembered, forgotten, decayed or restored
    category: str
    project: str
    value: str  # the one that it had then
    tags: list[str]
    author: str


def changes(lives: Sequence[Life]) -> list[Change]:
    """Oldest first."""
    return sorted((change for life in lives for change in _changes(life)), key=lambda c: c.at)


def _changes(life: Life) -> Iterator[Change]:
    memory = life.memory
    for event in life.events:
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
            project=life.project,
            value=memory.value,
            tags=list(memory.tags),
            author=memory.author,
        )


def value_keys(life: Life) -> tuple[str, ...]:
    """All of them, so that an event still finds the memory when one value has been purged."""
    return tuple(event.key for event in life.events if isinstance(event.body, MemoryRemembered))


def next_event(body: Body, lives: Sequence[Life], place: Place | None = None) -> Event:
    """It comes after all that these memories went through, even if some clock ran ahead."""
    event = new_event(body, place=place)
    return replace(event, at=max([event.at, *(life.events[-1].at + 1 for life in lives)]))


def require_one_project(lives: Sequence[Life]) -> None:
    projects = {life.project_id: life.project for life in lives}
    if len(projects) > 1:
        names = ", ".join(sorted(name or '"" (global)' for name in projects.values()))
        raise MemoryStoreError(
            f"{lives[0].memory.name} is in several projects: {names}. Name one with --project."
        )
