"""`projects`, and the project of every session and record."""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from memlog.database import IN_LIST, as_list
from memlog.events import Event, Place, ProjectsMerged
from memlog.log.rows import to_place
from memlog.projections.grouping import Project, group
from memlog.projections.tables import rows
from memlog.projections.tables.rows import as_json


def regroup(db: sqlite3.Connection, edits: Sequence[Event], *, always: bool) -> list[str]:
    """`edits` are the merges and renames. Returns the places whose project has changed."""
    seen = db.execute("SELECT place, min(at) FROM sightings GROUP BY place")
    sightings = [(to_place(place), at) for place, at in seen]
    sightings += [(e.body.into, e.at) for e in edits if isinstance(e.body, ProjectsMerged)]
    sightings += [(edit.place, edit.at) for edit in edits if edit.place]
    first_seen = dict(sorted(sightings, key=lambda sighting: -sighting[1]))
    if first_seen == known_places(db) and not always:
        return []
    before, grouped = _projects_by_place(db), group(first_seen, edits)
    places = ((as_json(place), first_seen[place], each.id) for place, each in grouped.items())
    rows.replace_rows(db, "groups", "true", (), rows.as_rows("groups", set(grouped.values())))
    rows.replace_rows(db, "places", "true", (), places)
    return [place for place, now in _projects_by_place(db).items() if before.get(place, now) != now]


def known_places(db: sqlite3.Connection) -> dict[Place, int]:
    return {to_place(place): at for place, at in db.execute("SELECT place, first_at FROM places")}


def project_at(db: sqlite3.Connection, place: Place | None) -> tuple[str, str]:
    """The id and name of the project of a place that has been seen; both empty for no place."""
    sql = """SELECT id, name FROM places JOIN groups ON id = project_id WHERE places.place = ?"""
    found = db.execute(sql, (as_json(place),)).fetchone()
    return (found[0], found[1]) if found else ("", "")


def _projects_by_place(db: sqlite3.Connection) -> dict[str, tuple[str, str]]:
    found = db.execute("SELECT places.place, id, name FROM places JOIN groups ON id = project_id")
    return {place: (id_, name) for place, id_, name in found}


def overview(db: sqlite3.Connection) -> list[dict[str, Any]]:
    """Every project's id, name, path, sessions and last activity, the latest first."""
    found = db.execute(
        """SELECT p.id, name, path, count(DISTINCT session_id) AS sessions, max(last_at) AS last_at
           FROM projects p LEFT JOIN (
               SELECT sdk_session_id AS session_id, project_id, last_at FROM sdk_sessions
               UNION ALL SELECT session_id, project_id, last_at FROM pieces
           ) s ON s.project_id = p.id
           GROUP BY p.id ORDER BY last_at DESC, name"""
    )
    return [dict(row) for row in found]


def called(db: sqlite3.Connection, name: str) -> list[Project]:
    """By id, name or path; failing that, by the name of one of its folders, or a former id."""
    alias = "? IN (SELECT value FROM json_each(aliases))"
    return _select(db, "? IN (id, name, path)", name) or _select(db, alias, name) or _once(db, name)


def _once(db: sqlite3.Connection, id_: str) -> list[Project]:
    """The project that has taken in the one that had this id."""
    unmerged = group(known_places(db), ()) if re.fullmatch("[0-9a-f]{10}", id_) else {}
    theirs = (place for place, project in unmerged.items() if project.id == id_)
    return _select(db, "id = ?", project_at(db, next(theirs, None))[0])


def all_projects(db: sqlite3.Connection) -> list[Project]:
    return _select(db, "true")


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


def places_of(db: sqlite3.Connection, project_ids: Iterable[str]) -> list[str]:
    """As they are stored."""
    sql = f"SELECT place FROM places WHERE project_id {IN_LIST} ORDER BY place"
    return [place for (place,) in db.execute(sql, (as_list(project_ids),))]


def _select(db: sqlite3.Connection, where: str, *values: object) -> list[Project]:
    found = db.execute(f"SELECT * FROM projects WHERE {where} ORDER BY name, id", values)
    return [
        Project(id_, name, path, tuple(msgspec.json.decode(aliases)), to_place(place))
        for id_, name, path, aliases, place in found
    ]
