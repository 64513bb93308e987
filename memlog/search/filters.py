"""A query's filters, checked and resolved against the tables."""

import sqlite3
from dataclasses import dataclass

from memlog.database import IN_LIST, as_list
from memlog.errors import MemlogError
from memlog.events import OBSERVATION_TYPES
from memlog.events.memories import CATEGORIES
from memlog.projections.grouping import Project
from memlog.projections.records import KINDS
from memlog.records.files import recorded_paths
from memlog.search.query import Query

TYPES = (*OBSERVATION_TYPES, *KINDS, *CATEGORIES)


@dataclass(frozen=True)
class Filters:
    projects: tuple[str, ...] | None  # ids, with "" for global memories; None is all
    types: tuple[str, ...]
    files: tuple[str, ...] | None  # as recorded
    since: int | None
    until: int | None
    agent: str

    @classmethod
    def of(cls, db: sqlite3.Connection, query: Query, project: Project | None) -> "Filters":
        if unknown := [name for name in query.types if name not in TYPES]:
            raise MemlogError(f"{unknown[0]!r} is not a type. Choose from {', '.join(TYPES)}.")
        everywhere = not (query.project or query.folder)
        return cls(
            projects=None if everywhere else ("", project.id) if project else ("",),
            types=query.types,
            files=recorded_paths(db, query.file, query.folder, project) if query.file else None,
            since=query.since,
            until=query.until,
            agent="claude-code" if query.agent == "claude" else query.agent,
        )

    def as_sql(self) -> tuple[str, list[object]]:
        """A condition on the `records` view, with its values."""
        conditions: dict[str, list[object]] = {"true": []}
        if self.projects is not None:
            conditions[f"project_id IN ({','.join('?' * len(self.projects))})"] = [*self.projects]
        if self.types:
            marks = ",".join("?" * len(self.types))
            conditions[f"(type IN ({marks}) OR kind IN ({marks}))"] = [*self.types, *self.types]
        if self.files is not None:
            conditions[f"id IN (SELECT id FROM observed_files WHERE path {IN_LIST})"] = [
                as_list(self.files)
            ]
        for condition, value in (
            ("at >= ?", self.since),
            ("at <= ?", self.until),
            ("agent = ?", self.agent or None),
        ):
            if value is not None:
                conditions[condition] = [value]
        return " AND ".join(conditions), [
            value for values in conditions.values() for value in values
        ]
