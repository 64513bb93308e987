"""Reading the `memories` table. A filter that is None lets everything pass."""

import sqlite3
from typing import Any

from memlog import clock
from memlog.memories.entries import timestamp


def matching(
    db: sqlite3.Connection,
    *,
    key: str | None = None,
    category: str | None = None,
    project_id: str | None = None,
) -> list[sqlite3.Row]:
    """The most recently used first."""
    filters = {"key": key, "category": category or None, "project_id": project_id}
    given = {column: value for column, value in filters.items() if value is not None}
    where = " AND ".join(f"{column} = :{column}" for column in given) or "true"
    sql = f"SELECT * FROM memories WHERE {where} ORDER BY accessed DESC, id DESC"
    return db.execute(sql, given).fetchall()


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


def in_force(db: sqlite3.Connection, project_id: str) -> list[sqlite3.Row]:
    """A project's memories and the global ones that it doesn't override, as an agent can't."""
    own = matching(db, project_id=project_id)
    authors = {(row["key"], row["category"]): row["author"] for row in own}
    inherited = [
        row
        for row in matching(db, project_id="")
        if authors.get((row["key"], row["category"])) not in ("user", row["author"])
    ]
    return sorted(own + inherited, key=lambda row: -row["accessed"])


def unused(db: sqlite3.Connection, days: float, category: str | None) -> list[sqlite3.Row]:
    """Preferences hold without being looked up, so they count only when asked for."""
    cutoff = clock.now() - days * clock.DAY
    return [
        row
        for row in matching(db, category=category)
        if row["accessed"] < cutoff and (category or row["category"] != "preference")
    ]


def statistics(db: sqlite3.Connection) -> dict[str, Any]:
    counts = dict(db.execute("SELECT category, count(*) FROM memories GROUP BY 1").fetchall())
    span = db.execute("SELECT min(created_at), max(created_at) FROM memories").fetchone()
    oldest, newest = (time and timestamp(clock.from_iso(time)) for time in span)
    return {
        "total": sum(counts.values()),
        "by_category": counts,
        "oldest": oldest,
        "newest": newest,
    }
