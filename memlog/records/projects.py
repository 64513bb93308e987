"""Which project a name or a folder means."""

import os
import sqlite3
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import msgspec

from memlog.database import IN_LIST, as_list
from memlog.errors import MemlogError, NotFound
from memlog.events import Place
from memlog.log.rows import Row, to_place
from memlog.places import observe
from memlog.projections.grouping import Project, group
from memlog.projections.tables.projects import known_places, project_at


def overview(db: sqlite3.Connection) -> list[dict[str, Any]]:
    """Every project's id, name, path, sessions and last activity, the latest first."""
    rows = db.execute(
        """SELECT p.id, name, path, count(s.project_id) AS sessions, max(last_at) AS last_at
           FROM projects p LEFT JOIN sdk_sessions s ON s.project_id = p.id
           GROUP BY p.id ORDER BY last_at DESC, name"""
    )
    return [dict(row) for row in rows]


def find_project(db: sqlite3.Connection, name: str | None, folder: str = "") -> Project | None:
    """By `name`, which may also be an id or a path; without one, the project of `folder`."""
    if not name:
        return project_of(db, observe(folder))
    found = _select(db, "? IN (id, name, path)", name) or _select(
        db, "? IN (SELECT value FROM json_each(aliases))", name
    )
    if len(found) > 1:
        candidates = ", ".join(
            f"{project.path or project.name} ({project.id})" for project in found
        )
        raise MemlogError(
            f"Several projects are called {name}: {candidates}. Give a path or an id."
        )
    if not found and (name in (".", "..") or "/" in name or os.sep in name):
        return project_of(db, observe(os.path.abspath(Path(folder, os.path.expanduser(name)))))
    return found[0] if found else None


def require_project(db: sqlite3.Connection, name: str | None, folder: str = "") -> Project:
    if project := find_project(db, name, folder):
        return project
    raise NotFound(no_such_project(name or folder))


def no_such_project(name: str) -> str:
    return f"Nothing is recorded for a project {name}. `memlog project list` shows those there are."


def project_of(db: sqlite3.Connection, place: Place | None) -> Project | None:
    """Also for a place that is new, such as a fresh clone of a known repository."""
    if place is None:
        return None
    project_id, _ = project_at(db, place)
    if not project_id:
        grouped = group(known_places(db) | {place: 2**62}, ())
        siblings = (
            other
            for other, project in grouped.items()
            if project is grouped[place] and other != place
        )
        project_id, _ = project_at(db, next(siblings, None))
    return next(iter(_select(db, "id = ?", project_id)), None)


def _select(db: sqlite3.Connection, where: str, *values: object) -> list[Project]:
    rows = db.execute(f"SELECT * FROM projects WHERE {where} ORDER BY name, id", values)
    return [
        Project(id_, name, path, tuple(msgspec.json.decode(aliases)), to_place(place))
        for id_, name, path, aliases, place in rows
    ]


def in_projects(db: sqlite3.Connection, ids: Iterable[str]) -> Callable[[Row], bool]:
    """A test of whether an event is about one of these projects."""
    listed = as_list(ids)

    def theirs(select: str) -> set[str]:
        return {value for (value,) in db.execute(f"{select} WHERE project_id {IN_LIST}", (listed,))}

    sessions = theirs("SELECT sdk_session_id FROM sdk_sessions")
    places = theirs("SELECT place FROM places")
    touches = theirs(
        """SELECT e.key FROM memory_events given JOIN places USING (place)
           JOIN memory_events e ON e.subject = given.key AND NOT e.gives_value"""
    )
    return lambda row: (
        row.session in sessions if row.session else row.place in places or row.key in touches
    )
