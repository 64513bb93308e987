"""What a user or an agent asked memlog to remember. With no place, a memory is global."""

from typing import Literal

from memlog.events.envelope import Body, Derived


class MemoryRemembered(Body, frozen=True, kw_only=True, tag="memory_remembered"):
    holds_text = True

    name: str
    value: str
    category: str
    author: Literal["user", "agent"]
    tags: tuple[str, ...] = ()
    # The history of a memory that moved in from another tool.
    accessed_at: int = 0
    access_count: int = 0


class MemoryRecalled(Derived, frozen=True, tag="memory_recalled"):
    """Like the events below, it names its memory by the event that gave the current value."""


class MemoryRemoved(Derived, frozen=True, kw_only=True, tag="memory_removed"):
    reason: Literal["forgotten", "decayed"]


class MemoryRestored(Derived, frozen=True, tag="memory_restored"):
    pass
