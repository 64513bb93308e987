"""A memory as callers see it. The names and the order of the fields are claw's."""

import json
import sqlite3
from dataclasses import dataclass, field
from enum import StrEnum

from memlog import clock
from memlog.errors import MemlogError
from memlog.recall.context.lines import LONGEST_MEMORY


class MemoryStoreError(MemlogError):
    """The store can't do what was asked. The message says why."""


class MemoryCategory(StrEnum):
    fact = "fact"
    preference = "preference"
    project_context = "project_context"
    conversation_summary = "conversation_summary"


@dataclass
class MemoryEntry:
    id: int
    category: MemoryCategory
    key: str
    value: str
    tags: list[str] = field(default_factory=list)
    project: str = ""  # empty for a global memory
    created_at: str = ""
    accessed_at: str = ""
    access_count: int = 0
    author: str = "user"  # or "agent"

    @property
    def warning(self) -> str:
        """What its author should know, if anything."""
        if (length := len(" ".join(self.value.split()))) <= LONGEST_MEMORY:
            return ""
        return (
            f"{self.key} has {length:,} characters, and a session's context gives only the first "
            f"{LONGEST_MEMORY}. Shorten it, or split it into several memories."
        )


def to_entry(row: sqlite3.Row) -> MemoryEntry:
    """A category from a newer memlog reads as a fact."""
    return MemoryEntry(
        id=row["id"],
        category=MemoryCategory.__members__.get(row["category"], MemoryCategory.fact),
        key=row["key"],
        value=row["value"],
        tags=json.loads(row["tags"]),
        project=row["project"],
        created_at=timestamp(clock.from_iso(row["created_at"])),
        accessed_at=timestamp(row["accessed"]),
        access_count=row["access_count"],
        author=row["author"],
    )


def timestamp(at: int) -> str:
    """In claw's form, to the millisecond that the tables keep."""
    return clock.to_datetime(at - at % 1000).isoformat(timespec="microseconds")
