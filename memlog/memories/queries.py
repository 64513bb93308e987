"""Choosing among memories, and counting them."""

import sqlite3
from collections import Counter
from typing import Any

from memlog import clock
from memlog.memories.entries import timestamp
from memlog.projections.tables.memories import matching


def best(rows: list[sqlite3.Row], project_id: str) -> sqlite3.Row | None:
    """The project's own before a global one before any other; then the user's; then the oldest."""
    return min(
        rows,
        key=lambda row: (
            row["project_id"] != project_id,
            row["project_id"] != "",
            row["author"] != "user",
            row["created_at"],
            row["id"],
        ),
        default=None,
    )


def unused(db: sqlite3.Connection, days: float, category: str | None) -> list[sqlite3.Row]:
    """Preferences hold without being looked up, so they count only when asked for."""
    cutoff = clock.now() - days * clock.DAY
    return [
        row
        for row in matching(db, category=category)
        if row["accessed"] < cutoff and (category or row["category"] != "preference")
    ]


def statistics(db: sqlite3.Connection) -> dict[str, Any]:
    rows = matching(db)
    created = [timestamp(clock.from_iso(row["created_at"])) for row in rows]
    return {
        "total": len(rows),
        "by_category": dict(Counter(row["category"] for row in rows)),
        "oldest": min(created, default=None),
        "newest": max(created, default=None),
    }
