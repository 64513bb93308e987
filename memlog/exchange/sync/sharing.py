"""What may leave this machine."""

import hashlib
import os
import sqlite3

import msgspec

from memlog.capture.exclusions import Exclusions
from memlog.events import CapturePaused, CaptureResumed, MemoryRemembered, SessionStarted
from memlog.log.hiding import hidden_now
from memlog.log.rows import Row, to_place
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TYPES, is_tombstone
from memlog.log.whereabouts import Whereabouts, is_about_a_memory
from memlog.projections import store
from memlog.projections.tables import projects
from memlog.recall.records.projects import find_project, in_projects
from memlog.settings import Settings

EVERYTHING = "*"
GLOBAL_MEMORIES = "@global"

_PAUSE_TAGS = frozenset({CapturePaused.tag(), CaptureResumed.tag()})


class Sharing:
    """SYNC_PROJECTS, as the tables understood it when they were at `through`."""

    def __init__(self, db: sqlite3.Connection, log: EventLog, settings: Settings) -> None:
        db.execute("BEGIN")  # so that all of this is read at one moment
        names = settings.sync_projects
        self._settings = settings
        self.through = store.position_of(db, "tables").seq
        self.everything = EVERYTHING in names
        self._hidden = hidden_now(log)
        self._exclusions = Exclusions(settings.excluded_projects, log.home)
        self._whereabouts = Whereabouts(log)

        ours = _recorded_here(db, log)
        meant = {
            name: _projects_called(db, name, ours)
            for name in names
            if name != GLOBAL_MEMORIES and not self.everything
        }
        self.unknown = tuple(name for name, ids in meant.items() if not ids)
        self.ambiguous = {name: ids for name, ids in meant.items() if len(ids) > 1}
        chosen = [ids[0] for ids in meant.values() if len(ids) == 1]
        self._in_projects = in_projects(log.home, chosen)

        # When any of these changes, events that were passed over may have to go after all.
        tombstones = len(list(log.outlines(kinds=TOMBSTONE_TYPES, through=self.through)))
        basis = msgspec.json.encode([names, projects.places_of(db, chosen), tombstones])
        self.fingerprint = hashlib.sha256(basis).hexdigest()

    def includes(self, row: Row) -> bool:
        """Whether it is about a project that is synced."""
        if row.type in _PAUSE_TAGS:
            return False
        places = self._whereabouts.of(row)
        if any(map(self._exclusions.cover, places)):
            return False
        if not places and is_about_a_memory(row):
            return self.everything or GLOBAL_MEMORIES in self._settings.sync_projects
        return self.everything or self._whereabouts.is_within(row, self._in_projects)

    def sends(self, row: Row) -> bool:
        """What is forgotten stays here until it is restored. Tombstones have rules of their own."""
        if row.payload is None or row.key in self._hidden:
            return False
        return not is_tombstone(row) and self.includes(row)


def _projects_called(db: sqlite3.Connection, name: str, ours: set[str]) -> list[str]:
    """Ours come first, so that a namesake from another machine changes nothing here."""
    if os.path.isabs(os.path.expanduser(name)):
        return [project.id] if (project := find_project(db, os.path.expanduser(name))) else []
    ranks = {
        project.id: (project.id in ours, name in (project.id, project.name))
        for project in projects.all_projects(db)
        if name in (project.id, project.name, *project.aliases)
    }
    return sorted(id_ for id_, rank in ranks.items() if rank == max(ranks.values()))


def _recorded_here(db: sqlite3.Connection, log: EventLog) -> set[str]:
    """The ids of the projects in which this home has had a session, or stored a memory."""
    rows = log.outlines(kinds=[SessionStarted, MemoryRemembered], origin=log.origin)
    places = {to_place(row.place) for row in rows if row.place}
    return {projects.project_at(db, place)[0] for place in places}
