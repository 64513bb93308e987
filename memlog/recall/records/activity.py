"""How much happened, when, and to which files."""

import sqlite3
from collections.abc import Callable
from datetime import date, timedelta
from itertools import groupby

from msgspec import Struct

from memlog.projections import records
from memlog.projections.tables import observations, projects, sessions

_STARTS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(days=day.weekday()),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}
_FEWEST_DAYS = 30
_MOST_PERIODS = 120
_FILES = 10


class PeriodCounts(Struct, frozen=True):
    start: str  # a date in this machine's time zone
    prompts: int
    observations: int


class File(Struct, frozen=True):
    path: str
    project: str
    modified: int
    read: int


class Share(Struct, frozen=True):
    id: str  # of a project
    name: str
    totals: dict[str, int]


class Activity(Struct, frozen=True):
    totals: dict[str, int]
    unit: str  # of the periods
    periods: list[PeriodCounts]  # up to the last in which something happened
    projects: list[Share]  # the busiest first
    types: dict[str, int]  # of observations, the commonest first
    files: list[File]


def activity(db: sqlite3.Connection, project_id: str = "") -> Activity:
    """Of one project, or of all."""
    unit, periods = _periods(db, project_id)
    each = [] if project_id else projects.all_projects(db)
    shares = [Share(project.id, project.name, _totals(db, project.id)) for project in each]
    return Activity(
        totals=_totals(db, project_id),
        unit=unit,
        periods=periods,
        projects=sorted(shares, key=lambda share: -share.totals["observations"]),
        types=observations.count_by_type(db, project_id),
        files=[File(*row) for row in observations.busiest_files(db, project_id, _FILES)],
    )


def _totals(db: sqlite3.Connection, project_id: str) -> dict[str, int]:
    kinds = {"prompts": "prompt", "observations": "observation", "memories": "memory"}
    totals = {name: records.count(db, kind, project_id=project_id) for name, kind in kinds.items()}
    return {"sessions": len(sessions.ids(db, project_id)), **totals}


def _periods(db: sqlite3.Connection, project_id: str) -> tuple[str, list[PeriodCounts]]:
    """All of the time, in the smallest unit that takes few enough."""
    prompts, calls = (
        records.count_by_day(db, kind, project_id, since=0) for kind in ("prompt", "observation")
    )
    active = sorted(map(date.fromisoformat, filter(None, {*prompts, *calls})))
    last = max(active, default=date.today())
    first = min([*active[:1], last - timedelta(days=_FEWEST_DAYS - 1)])
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    fitting = (u for u, start in _STARTS.items() if len(set(map(start, days))) <= _MOST_PERIODS)
    unit = next(fitting, "year")
    grouped = ((start, list(map(str, its))) for start, its in groupby(days, _STARTS[unit]))
    return unit, [
        PeriodCounts(
            str(start), *(sum(counts.get(day, 0) for day in its) for counts in (prompts, calls))
        )
        for start, its in grouped
    ]
