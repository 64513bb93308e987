"""The history of one file: the sessions that touched it, and why."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from memlog.log.rows import to_place
from memlog.projections import records
from memlog.projections.grouping import Project
from memlog.projections.records import Record
from memlog.projections.rules import read_request
from memlog.projections.summaries import work
from memlog.projections.summaries.work import Work
from memlog.projections.tables import messages, observations, projects
from memlog.records.projects import project_meant

_RECORDS = 2000


class Change(Struct, frozen=True):
    """A piece of work that changed the file."""

    id: int
    title: str
    why: str
    outcome: str
    branch: str
    created_at: str  # of its last change to the file
    observations: list[int]


class Visit(Struct, frozen=True):
    """What one session did with the file."""

    session_id: str
    summary_id: int | None
    agent: str
    created_at: str
    modified: bool
    reasons: list[str]  # the requests that led to it
    observations: list[Record]
    changes: list[Change]  # newest first


def file_history(
    db: sqlite3.Connection, path: str, project: str | None, folder: str, limit: int = 20
) -> list[Visit]:
    """Newest first: up to `limit` that changed it, and those that only read it in their time."""
    if not (found := project_meant(db, project, folder)):
        return []
    paths = recorded_paths(db, path, folder, found)
    latest = records.by_date(db, records.Filters((found.id,), files=paths), _RECORDS)
    by_session = defaultdict(list)
    touching = records.records_by_id(db, (outline.id for outline in latest))
    for record in sorted(touching.values(), key=lambda each: each.at):
        by_session[record.session_id].append(record)
    visits: list[Visit] = []
    for touches in sorted(by_session.values(), key=lambda each: each[-1].at, reverse=True):
        changes = [each for each in touches if not set(each.files_modified).isdisjoint(paths)]
        visits.append(_visit(db, touches, changes))
        if changes and not (limit := limit - 1):
            break
    return visits


def _visit(db: sqlite3.Connection, touches: list[Record], changes: list[Record]) -> Visit:
    session = touches[0].session_id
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
        changes=list(_changes(work.of_session(db, session), changes))[::-1],
    )


def _changes(pieces: list[Work], edits: list[Record]) -> Iterator[Change]:
    after = -1
    for piece in pieces:
        if own := [each for each in edits if after < each.prompt_number <= piece.last_prompt]:
            told = piece.title, piece.why, piece.outcome, piece.branch
            yield Change(piece.id, *told, own[-1].created_at, [each.id for each in own])
        after = piece.last_prompt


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
