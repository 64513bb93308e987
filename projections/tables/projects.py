"""`projects`, and the project of every session and record."""

import re
import sqlite3
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import asdict

from memlog.database import IN_LIST, as_list
from memlog.events import Place, ProjectRenamed, ProjectsMerged
from memlog.log.rows import to_place
from memlog.projections import store
from memlog.projections.grouping import Project, group
from memlog.projections.tables.batch import Batch

_SEEN = """SELECT place, min(first_at) FROM sdk_sessions WHERE place NOTNULL GROUP BY place
           UNION ALL SELECT place, min(at) FROM memory_events WHERE place NOTNULL GROUP BY place"""


def regroup(batch: Batch) -> None:
    db = batch.db
    edits = batch.visible(batch.log.of_type(ProjectRenamed, ProjectsMerged))
    edits.sort(key=lambda edit: edit.order)
    sightings = [(to_place(place), at) for place, at in db.execute(_SEEN)]
    for edit in edits:
        named = (edit.place, getattr(edit.body, "into", None))
        sightings += [(place, edit.at) for place in named if place]
    first_seen = dict(sorted(sightings, key=lambda sighting: -sighting[1]))
    if first_seen == known_places(db) and not batch.projects_edited:
        return

    before = _projects_by_place(db)
    grouped = group(first_seen, edits)
    db.execute("DELETE FROM places")
    db.execute("DELETE FROM projects")
    for project in {project.id: project for project in grouped.values()}.values():
        store.put(db, "projects", asdict(project) | {"place": store.as_json(project.place)})
    db.executemany(
        "INSERT INTO places VALUES (?, ?, ?)",
        (
            (store.as_json(place), first_seen[place], project.id)
            for place, project in grouped.items()
        ),
    )

    moved = as_list(place for place, _ in _projects_by_place(db).items() - before.items())
    sessions = db.execute(
        f"SELECT sdk_session_id FROM sdk_sessions WHERE place {IN_LIST}", (moved,)
    )
    assign(batch, [session for (session,) in sessions])
    names = db.execute(f"SELECT subject FROM memory_events WHERE place {IN_LIST}", (moved,))
    batch.memories.update(name for (name,) in names)


def assign(batch: Batch, sessions: Iterable[str]) -> None:
    """Give these sessions, and their records, the project that their place is in."""
    misplaced = batch.db.execute(
        f"""SELECT s.sdk_session_id, s.last_at, p.name, p.id
            FROM sdk_sessions s JOIN places USING (place)
            JOIN projects p ON p.id = places.project_id
            WHERE s.sdk_session_id {IN_LIST} AND (s.project, s.project_id) != (p.name, p.id)""",
        (as_list(sessions),),
    ).fetchall()
    for session, last_at, *project in misplaced:
        change = "SET project = ?, project_id = ?"
        batch.db.execute(
            f"UPDATE sdk_sessions {change} WHERE sdk_session_id = ?", (*project, session)
        )
        for table in ("user_prompts", "replies", "observations"):
            batch.db.execute(f"UPDATE {table} {change} WHERE session_id = ?", (*project, session))
            ids = batch.db.execute(f"SELECT id FROM {table} WHERE session_id = ?", (session,))
            batch.changed.update(id_ for (id_,) in ids)
        batch.touch(session, last_at)


def known_places(db: sqlite3.Connection) -> dict[Place, int]:
    return {to_place(place): at for place, at in db.execute("SELECT place, first_at FROM places")}


def project_at(db: sqlite3.Connection, place: Place | None) -> tuple[str, str]:
    """The id and name of the project of a place that has been seen; both empty for no place."""
    sql = """SELECT id, name FROM places JOIN projects ON id = project_id WHERE places.place = ?"""
    found = db.execute(sql, (store.as_json(place),)).fetchone()
    return (found[0], found[1]) if found else ("", "")


def _projects_by_place(db: sqlite3.Connection) -> dict[str, tuple[str, str]]:
    rows = db.execute("SELECT places.place, id, name FROM places JOIN projects ON id = project_id")
    return {place: (id_, name) for place, id_, name in rows}


def overview(db: sqlite3.Connection) -> list[dict[str, Any]]:
    """Every project's id, name, path, sessions and last activity, the latest first."""
    rows = db.execute(
        """SELECT p.id, name, path, count(s.project_id) AS sessions, max(last_at) AS last_at
           FROM projects p LEFT JOIN sdk_sessions s ON s.project_id = p.id
           GROUP BY p.id ORDER BY last_at DESC, name"""
    )
    return [dict(row) for row in rows]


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
    rows = db.execute(f"SELECT * FROM projects WHERE {where} ORDER BY name, id", values)
    return [
        Project(id_, name, path, tuple(msgspec.json.decode(aliases)), to_place(place))
        for id_, name, path, aliases, place in rows
    ]
