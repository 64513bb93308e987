"""The history of one file: the sessions that touched it, and why."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from memlog.errors import MemlogError
from memlog.log.rows import to_place
from memlog.projections import records
from memlog.projections.grouping import Project
from memlog.projections.records import Record
from memlog.projections.tables import observations, pieces, projects
from memlog.recall.records.projects import project_meant
from memlog.session.model import Piece
from memlog.text import first_few

_RECORDS = 2000
_SHOWN = 8  # of the files that fit


class FileChange(Struct, frozen=True):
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
    changes: list[FileChange]  # newest first


def file_history(
    db: sqlite3.Connection, path: str, project: str | None, folder: str, limit: int = 20
) -> list[Visit]:
    """Newest first: up to `limit` that changed it, and those that only read it in their time."""
    if not (found := project_meant(db, project, folder)):
        return []
    paths = _one_file(db, path, folder, found)
    latest = records.by_date(db, records.Filters((found.id,), files=paths), _RECORDS)
    by_session: dict[str, list[Record]] = defaultdict(list)
    touching = records.records_by_id(db, (outline.id for outline in latest))
    for record in sorted(touching.values(), key=lambda each: each.at):
        if not record.undone:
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
    work = pieces.of_session(db, session)
    numbers = {record.prompt_number for record in changes or touches}
    within = (
        p for p in work if any(p.first_prompt <= number <= p.last_prompt for number in numbers)
    )
    reasons = (piece.request or piece.title for piece in within)
    summary = records.summary_of(db, session)
    return Visit(
        session_id=session,
        summary_id=summary.id if summary else None,
        agent=touches[0].agent,
        created_at=touches[-1].created_at,
        modified=bool(changes),
        reasons=list(dict.fromkeys(filter(None, reasons))),
        observations=changes or touches,
        changes=list(_changes(work, changes))[::-1],
    )


def _changes(work: list[Piece], edits: list[Record]) -> Iterator[FileChange]:
    after = -1
    for piece in work:
        if own := [each for each in edits if after < each.prompt_number <= piece.last_prompt]:
            told = piece.title, piece.why, piece.outcome, piece.branch
            yield FileChange(piece.id, *told, own[-1].created_at, [each.id for each in own])
        after = piece.last_prompt


def recorded_paths(
    db: sqlite3.Connection, path: str, folder: str, project: Project | None
) -> tuple[str, ...]:
    """The very file that a user's path means, or else all that end with it or lie in it."""
    path = path.strip()
    found = observations.paths_among(db, _id(project), _spellings(db, path, folder, project))
    if not (found and project):
        found += _ending_with(db, path, project)
    folders = (f"/{each.strip('/')}/" for each in (path, *_spellings(db, path, folder, project)))
    return tuple(
        found or (p for each in folders for p in observations.paths_within(db, _id(project), each))
    )


def _one_file(db: sqlite3.Connection, path: str, folder: str, project: Project) -> tuple[str, ...]:
    """The very file, or else the only one that ends with the path. Raises if several do."""
    spellings = _spellings(db, path, folder, project)
    is_within = len(spellings) > 1
    is_there = folder and is_within and os.path.isfile(Path(folder, path))
    if (found := observations.paths_among(db, project.id, spellings)) or is_there:
        return tuple(found)
    ending = sorted(_ending_with(db, path, project))
    from_the_root = [each for each in ending if each == Path(path).as_posix()]
    within = [each for each in ending if not os.path.isabs(each)]
    if len(fitting := from_the_root or within or ending) > 1:
        some = first_few(fitting, _SHOWN)
        raise MemlogError(f"{len(fitting)} files end with {path}: {some}. Give more of the path.")
    return tuple(fitting)


def _spellings(
    db: sqlite3.Connection, path: str, folder: str, project: Project | None
) -> list[str]:
    """From the root of each of the project's places that holds it, and in full."""
    absolute = Path(os.path.normpath(Path(folder, path)))
    places = (
        map(to_place, projects.places_of(db, [project.id]))
        if project
        else projects.known_places(db)
    )
    roots = filter(None, (place.root or place.path for place in places))
    within = (absolute.relative_to(top) for top in roots if absolute.is_relative_to(top))
    return [each.as_posix() for each in (*within, absolute)]


def _ending_with(db: sqlite3.Connection, path: str, project: Project | None) -> list[str]:
    return observations.paths_ending(db, _id(project), "/" + Path(path).as_posix().lstrip("/"))


def _id(project: Project | None) -> str:
    return project.id if project else ""
