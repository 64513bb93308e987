"""What a user or an agent asked memlog to remember. With no place, a memory is global."""

from typing import Literal

from memlog.events.envelope import Body, Bookkeeping
from memlog.events.texts import Identifier

CATEGORIES = ("fact", "preference", "project_context", "conversation_summary")


class MemoryRemembered(Body, frozen=True, kw_only=True, tag="memory_remembered"):
    name: str
    value: str
    category: Identifier
    author: Literal["user", "agent"]
    tags: tuple[str, ...] = ()
    # The history of a memory that moved in from another tool.
    accessed_at: int = 0
    access_count: int = 0


class MemoryTouched(Bookkeeping, frozen=True, kw_only=True):
    keys: tuple[Identifier, ...]  # of the events that gave it a value, so that this holds no text


class MemoryRecalled(MemoryTouched, frozen=True, tag="memory_recalled"):
    pass


class MemoryRemoved(MemoryTouched, frozen=True, kw_only=True, tag="memory_removed"):
    reason: Literal["forgotten", "decayed"]


class MemoryRestored(MemoryTouched, frozen=True, tag="memory_restored"):
    pass
