"""A query's filters, checked and resolved against the tables."""

import sqlite3

from memlog.agents import registry
from memlog.errors import MemlogError
from memlog.events import OBSERVATION_TYPES
from memlog.events.memories import CATEGORIES
from memlog.projections.grouping import Project
from memlog.projections.records import TABLES, Filters
from memlog.recall.records.files import recorded_paths
from memlog.recall.search.query import Query

TYPES = (*OBSERVATION_TYPES, *TABLES, "compaction", *CATEGORIES)


def filters_of(db: sqlite3.Connection, query: Query, project: Project | None) -> Filters:
    if unknown := [name for name in query.types if name not in TYPES]:
        raise MemlogError(f"{unknown[0]!r} is not a type. Choose from {', '.join(TYPES)}.")
    everywhere = not (query.project or query.folder)
    return Filters(
        projects=None if everywhere else ("", project.id) if project else ("",),
        types=query.types,
        files=recorded_paths(db, query.file, query.folder, project) if query.file else None,
        since=query.since,
        until=query.until,
        agent=registry.canonical(query.agent),
    )
