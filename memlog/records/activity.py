"""How much happened, when, and to which files."""

import sqlite3
from datetime import timedelta

from msgspec import Struct

from memlog import clock

_FEWEST_DAYS, _MOST_DAYS = 30, 365
_FILES = 10
_COUNTED = {
    "sessions": "sdk_sessions",
    "prompts": "user_prompts",
    "observations": "observations",
    "memories": "memories",
}


class Day(Struct, frozen=True):
    date: str  # in this machine's time zone
    prompts: int
    observations: int


class File(Struct, frozen=True):
    path: str
    project: str
    modified: int
    read: int


class Activity(Struct, frozen=True):
    totals: dict[str, int]
    days: list[Day]  # up to the last on which something happened
    types: dict[str, int]  # of observations, the commonest first
    files: list[File]


def activity(db: sqlite3.Connection, project_id: str = "") -> Activity:
    """Of one project, or of all."""
    scope = "project_id = :project" if project_id else "true"
    values = {"project": project_id}
    totals = {
        name: db.execute(f"SELECT count(*) FROM {table} WHERE {scope}", values).fetchone()[0]
        for name, table in _COUNTED.items()
    }
    types = db.execute(
        f"SELECT type, count(*) FROM observations WHERE {scope} GROUP BY 1 ORDER BY 2 DESC, 1",
        values,
    )
    files = db.execute(
        f"""SELECT path, project, sum(modified), sum(NOT modified)
            FROM observations JOIN observed_files USING (id) WHERE {scope}
            GROUP BY project_id, path ORDER BY count(*) DESC, path LIMIT {_FILES}""",
        values,
    )
    return Activity(totals, _days(db, scope, values), dict(types), [File(*row) for row in files])


def _days(db: sqlite3.Connection, scope: str, values: dict[str, str]) -> list[Day]:
    span = f"SELECT min(first_at), max(last_at) FROM sdk_sessions WHERE {scope}"
    first, last = (at or clock.now() for at in db.execute(span, values).fetchone())
    count = min(max((last - first) // clock.DAY + 2, _FEWEST_DAYS), _MOST_DAYS)

    def by_day(table: str) -> dict[str, int]:
        sql = f"""SELECT date(at / {clock.SECOND}, 'unixepoch', 'localtime'), count(*) FROM {table}
                  WHERE {scope} AND at >= :since GROUP BY 1"""
        return dict(db.execute(sql, {**values, "since": last - (count + 1) * clock.DAY}))

    prompts, observations = by_day("user_prompts"), by_day("observations")
    end = clock.to_datetime(last).astimezone().date()
    dates = (str(end - timedelta(days=ago)) for ago in reversed(range(count)))
    return [Day(date, prompts.get(date, 0), observations.get(date, 0)) for date in dates]
