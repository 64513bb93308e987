"""What may leave this machine."""

import hashlib
import os
import sqlite3
from typing import TYPE_CHECKING

import msgspec

from memlog.capture.consent import excludes_place
from memlog.database import IN_LIST, as_list
from memlog.events import (
    CapturePaused,
    CaptureResumed,
    MemoryRemembered,
    MemoryTouched,
    SessionStarted,
)
from memlog.log.rows import Row, bodies, to_place
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TAGS, TOMBSTONE_TYPES
from memlog.projections import store
from memlog.records.projects import find_project, in_projects

if TYPE_CHECKING:
    from memlog.settings import Settings

EVERYTHING = "*"
GLOBAL_MEMORIES = "@global"

_PAUSE_TAGS = frozenset({CapturePaused.tag(), CaptureResumed.tag()})
_MEMORY_TAGS = frozenset({MemoryRemembered.tag(), *(kind.tag() for kind in bodies(MemoryTouched))})


class Sharing:
    """SYNC_PROJECTS, as the tables understood it when they were at `through`."""

    def __init__(self, db: sqlite3.Connection, log: EventLog, settings: "Settings") -> None:
        db.execute("BEGIN")  # so that all of this is read at one moment
        names = settings.sync_projects
        self._settings = settings
        self.through = store.position_of(db, "tables").seq
        self.everything = EVERYTHING in names
        self._hidden = {key for (key,) in db.execute("SELECT key FROM hidden")}
        self._global = _global_memory_events(db) if GLOBAL_MEMORIES in names else set()

        ours = _recorded_here(db, log)
        meant = {
            name: _projects_called(db, name, ours)
            for name in names
            if name != GLOBAL_MEMORIES and not self.everything
        }
        self.unknown = tuple(name for name, ids in meant.items() if not ids)
        self.ambiguous = {name: ids for name, ids in meant.items() if len(ids) > 1}
        chosen = [ids[0] for ids in meant.values() if len(ids) == 1]
        self._in_projects = in_projects(db, chosen)

        # When any of these changes, events that were passed over may have to go after all.
        places = db.execute(
            f"SELECT place FROM places WHERE project_id {IN_LIST} ORDER BY 1", (as_list(chosen),)
        )
        tombstones = len(list(log.outlines(kinds=TOMBSTONE_TYPES, through=self.through)))
        basis = msgspec.json.encode([names, [place for (place,) in places], tombstones])
        self.fingerprint = hashlib.sha256(basis).hexdigest()

    def includes(self, row: Row) -> bool:
        """Whether it is about a project that is synced."""
        if row.type in _PAUSE_TAGS:
            return False
        if row.place and excludes_place(self._settings, to_place(row.place)):
            return False
        if row.type in _MEMORY_TAGS:  # it belongs to its place, whichever session wrote it
            row = row._replace(session="")
        return self.everything or row.key in self._global or self._in_projects(row)

    def sends(self, row: Row) -> bool:
        """What is forgotten stays here until it is restored. Tombstones have rules of their own."""
        if row.payload is None or row.key in self._hidden or row.type in TOMBSTONE_TAGS:
            return False
        return self.includes(row)


def _projects_called(db: sqlite3.Connection, name: str, ours: set[str]) -> list[str]:
    """Ours come first, so that a namesake from another machine changes nothing here."""
    if os.path.isabs(os.path.expanduser(name)):
        return [project.id] if (project := find_project(db, os.path.expanduser(name))) else []
    found = db.execute(
        """SELECT id, :name IN (id, name) AS exact FROM projects
           WHERE exact OR :name IN (SELECT value FROM json_each(aliases)) ORDER BY id""",
        {"name": name},
    )
    ranks = {id_: (id_ in ours, exact) for id_, exact in found}
    return [id_ for id_, rank in ranks.items() if rank == max(ranks.values())]


def _recorded_here(db: sqlite3.Connection, log: EventLog) -> set[str]:
    """The ids of the projects in which this home has had a session, or stored a memory."""
    rows = log.outlines(kinds=[SessionStarted, MemoryRemembered], origin=log.origin)
    places = {row.place for row in rows if row.place}
    sql = f"SELECT project_id FROM places WHERE place {IN_LIST}"
    return {id_ for (id_,) in db.execute(sql, (as_list(places),))}


def _global_memory_events(db: sqlite3.Connection) -> set[str]:
    found = db.execute(
        """WITH given AS (SELECT key FROM memory_events WHERE gives_value AND place ISNULL)
           SELECT key FROM given
           UNION SELECT key FROM memory_events WHERE NOT gives_value AND subject IN given"""
    )
    return {key for (key,) in found}
