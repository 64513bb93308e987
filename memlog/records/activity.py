"""How much happened, when, and to which files."""

import sqlite3
from datetime import timedelta

from msgspec import Struct

from memlog import clock
from memlog.projections import records
from memlog.projections.tables import observations, sessions

_FEWEST_DAYS, _MOST_DAYS = 30, 365
_FILES = 10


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
    kinds = {"prompts": "prompt", "observations": "observation", "memories": "memory"}
    totals = {name: records.count(db, kind, project_id=project_id) for name, kind in kinds.items()}
    return Activity(
        totals={"sessions": len(sessions.ids(db, project_id)), **totals},
        days=_days(db, project_id),
        types=observations.count_by_type(db, project_id),
        files=[File(*row) for row in observations.busiest_files(db, project_id, _FILES)],
    )


def _days(db: sqlite3.Connection, project_id: str) -> list[Day]:
    first, last = (at or clock.now() for at in sessions.span(db, project_id))
    count = min(max((last - first) // clock.DAY + 2, _FEWEST_DAYS), _MOST_DAYS)
    prompts, calls = (
        records.count_by_day(db, kind, project_id, since=last - (count + 1) * clock.DAY)
        for kind in ("prompt", "observation")
    )
    end = clock.to_datetime(last).astimezone().date()
    dates = (str(end - timedelta(days=ago)) for ago in reversed(range(count)))
    return [Day(date, prompts.get(date, 0), calls.get(date, 0)) for date in dates]
