"""The history of one file: the sessions that touched it, and why."""

import os
import sqlite3
from collections import defaultdict
from pathlib import Path

from msgspec import Struct

from memlog.log.rows import to_place
from memlog.projections import records
from memlog.projections.grouping import Project
from memlog.projections.records import Record
from memlog.projections.rules import read_request
from memlog.projections.tables import messages, observations, projects
from memlog.records.projects import find_project, require_project

_RECORDS = 2000


class Visit(Struct, frozen=True):
    """What one session did with the file."""

    session_id: str
    summary_id: int | None
    agent: str
    created_at: str
    modified: bool
    reasons: list[str]  # the requests that led to it
    observations: list[Record]


def file_history(
    db: sqlite3.Connection, path: str, project: str | None, folder: str, limit: int = 20
) -> list[Visit]:
    """Newest first."""
    found = require_project(db, project, folder) if project else find_project(db, None, folder)
    if not found:
        return []
    paths = recorded_paths(db, path, folder, found)
    latest = records.by_date(db, records.Filters((found.id,), files=paths), _RECORDS)
    by_session = defaultdict(list)
    for record in records.records_by_id(db, (outline.id for outline in latest)).values():
        by_session[record.session_id].append(record)
    visits = (_visit(db, sorted(each, key=lambda r: r.at), paths) for each in by_session.values())
    return sorted(visits, key=lambda visit: visit.created_at, reverse=True)[:limit]


def _visit(db: sqlite3.Connection, touches: list[Record], paths: tuple[str, ...]) -> Visit:
    session = touches[0].session_id
    changes = [record for record in touches if not set(record.files_modified).isdisjoint(paths)]
    numbers = sorted({record.prompt_number for record in changes or touches})
    reasons = (_request_before(db, session, number) for number in numbers)
    summary = records.summary_of(db, session)
    return Visit(
        session_id=session,
        summary_id=summary.id if summary else None,
        agent=touches[0].agent,
        created_at=touches[-1].created_at,
        modified=bool(changes),
        reasons=list(dict.fromkeys(filter(None, reasons))),
        observations=changes or touches,
    )


def _request_before(db: sqlite3.Connection, session: str, number: int) -> str:
    """Looks back past prompts that only say to go on."""
    return next(filter(None, map(read_request, messages.prompts_up_to(db, session, number, 5))), "")


def recorded_paths(
    db: sqlite3.Connection, path: str, folder: str, project: Project | None
) -> tuple[str, ...]:
    """The recorded paths that a user's path means: the very file, or else all that end with it."""
    absolute = Path(os.path.normpath(Path(folder, path)))
    project_id = project.id if project else ""
    places = (
        map(to_place, projects.places_of(db, [project_id]))
        if project
        else projects.known_places(db)
    )
    roots = filter(None, (place.root or place.path for place in places))
    exact = [absolute.relative_to(top).as_posix() for top in roots if absolute.is_relative_to(top)]
    found = observations.paths_among(db, project_id, [*exact, absolute.as_posix()])
    if not (found and project):
        found += observations.paths_ending(db, project_id, "/" + Path(path).as_posix().lstrip("/"))
    return tuple(found)
