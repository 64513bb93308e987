"""The history of one file: the sessions that touched it, and why."""

import os
import sqlite3
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from memlog.database import IN_LIST, as_list
from memlog.home import Home
from memlog.projections.grouping import Project
from memlog.projections.records import Record, records_of_files
from memlog.projections.rules import read_request
from memlog.projections.store import open_tables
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
    home: Home, path: str, project: str | None, folder: str, limit: int = 20
) -> list[Visit]:
    """Newest first."""
    with open_tables(home.tables) as db:
        found = require_project(db, project, folder) if project else find_project(db, None, folder)
        paths = recorded_paths(db, path, folder, found) if found else ()
        records = records_of_files(db, found.id, paths, _RECORDS) if found else []
        records.sort(key=lambda record: (record.session_id, record.at))
        visits = []
        for session, group in groupby(records, lambda record: record.session_id):
            touches = list(group)
            changes = [r for r in touches if not set(r.files_modified).isdisjoint(paths)]
            summary = db.execute(
                "SELECT id FROM session_summaries WHERE session_id = ?", (session,)
            ).fetchone()
            reasons = (
                _request_before(db, session, number)
                for number in sorted({r.prompt_number for r in changes or touches})
            )
            visits.append(
                Visit(
                    session_id=session,
                    summary_id=summary[0] if summary else None,
                    agent=touches[0].agent,
                    created_at=touches[-1].created_at,
                    modified=bool(changes),
                    reasons=list(dict.fromkeys(filter(None, reasons))),
                    observations=changes or touches,
                )
            )
    return sorted(visits, key=lambda visit: visit.created_at, reverse=True)[:limit]


def _request_before(db: sqlite3.Connection, session: str, number: int) -> str:
    """Looks back past prompts that only say to go on."""
    prompts = db.execute(
        """SELECT content FROM user_prompts WHERE session_id = ? AND prompt_number <= ?
           ORDER BY prompt_number DESC LIMIT 5""",
        (session, number),
    )
    return next(filter(None, (read_request(content) for (content,) in prompts)), "")


def recorded_paths(
    db: sqlite3.Connection, path: str, folder: str, project: Project | None
) -> tuple[str, ...]:
    """The recorded paths that a user's path means: the very file, or else all that end with it."""
    absolute = Path(os.path.normpath(Path(folder, path)))
    project_id = project.id if project else ""
    roots = db.execute(
        """SELECT DISTINCT coalesce(json_extract(place, '$.root'), json_extract(place, '$.path'))
           FROM places WHERE ? IN ('', project_id)""",
        (project_id,),
    )
    exact = [
        absolute.relative_to(root).as_posix()
        for (root,) in roots
        if root and absolute.is_relative_to(root)
    ]

    def recorded(condition: str, value: str) -> tuple[str, ...]:
        sql = f"""SELECT DISTINCT path FROM observed_files f WHERE {condition} AND ?2 IN
                  ('', (SELECT project_id FROM observations WHERE id = f.id))"""
        return tuple(found for (found,) in db.execute(sql, (value, project_id)))

    found = recorded(f"path {IN_LIST}", as_list([*exact, absolute.as_posix()]))
    if found and project:
        return found
    ending = "/" + Path(path).as_posix().lstrip("/")
    return (*found, *recorded("substr('/' || path, -length(?1)) = ?1", ending))
