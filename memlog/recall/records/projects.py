"""Which project a name or a folder means."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from memlog import access
from memlog.errors import MemlogError, NotFound
from memlog.events import Place
from memlog.home import Home
from memlog.places import observe, superproject
from memlog.projections.grouping import Project
from memlog.projections.tables import pieces, projects
from memlog.projections.tables.projects import project_of as project_of


def find_project(db: sqlite3.Connection, name: str | None, folder: str = "") -> Project | None:
    """By `name`, which may also be an id or a path; without one, the project of `folder`."""
    if not name:
        return project_of(db, observe(folder))
    found = projects.called(db, name)
    if len(found) > 1:
        candidates = ", ".join(
            f"{project.path or project.name} ({project.id})" for project in found
        )
        raise MemlogError(
            f"Several projects are called {name}: {candidates}. Give a path or an id."
        )
    if not found and (name in (".", "..") or "/" in name or os.sep in name):
        return _project_at(db, os.path.abspath(Path(folder, os.path.expanduser(name))))
    return found[0] if found else None


def _project_at(db: sqlite3.Connection, path: str) -> Project | None:
    """A folder that is neither here nor recorded doesn't stand for the repository above it."""
    recorded = (each for place in projects.known_places(db) for each in (place.path, place.root))
    return project_of(db, observe(path)) if os.path.isdir(path) or path in recorded else None


def _enclosing_project(db: sqlite3.Connection, place: Place | None) -> Project | None:
    """Of the nearest repository that has this one as a submodule, and that memlog knows."""
    while place and (place := superproject(place)):
        if project := project_of(db, place):
            return project
    return None


def project_to_tell(
    db: sqlite3.Connection, place: Place | None, session: str = ""
) -> tuple[Project | None, bool]:
    """The place's project; or for a submodule with no history, its parent's, and True."""
    own = project_of(db, place)
    if own and pieces.has_others(db, own.id, session):
        return own, False
    parent = _enclosing_project(db, place)
    return parent or own, bool(parent)


def require_project(db: sqlite3.Connection, name: str | None, folder: str = "") -> Project:
    if project := find_project(db, name, folder):
        return project
    raise NotFound(no_such_project(name or folder))


def project_meant(db: sqlite3.Connection, name: str | None, folder: str) -> Project | None:
    """One that is named must exist. A folder may have none, and with neither, all are meant."""
    if name:
        return require_project(db, name, folder)
    return find_project(db, None, folder) if folder else None


def no_such_project(name: str) -> str:
    return f"Nothing is recorded for a project {name}. `memlog project list` shows those there are."


def in_projects(home: Home, ids: Sequence[str]) -> Callable[[Place], bool]:
    """A test of whether a place is in one of these projects."""

    @cache
    def is_theirs(place: Place) -> bool:
        project = access.read_as_is(home, lambda db: project_of(db, place))
        return project is not None and project.id in ids

    return is_theirs
