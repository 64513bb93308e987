"""The work of one transaction."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from memlog import clock
from memlog.database import IN_LIST, as_list
from memlog.errors import MemlogError
from memlog.events import EditUndone, Event
from memlog.log.store import EventLog
from memlog.projections.tables.readings import Readings

logger = logging.getLogger(__name__)


@dataclass
class Batch:
    """Events only say what is out of date. Each such part is then worked out afresh from all that
    is known of it, which is why the rows never depend on the order in which events arrived.
    """

    db: sqlite3.Connection
    log: EventLog
    seq: int  # the last event in it
    readings: Readings = field(default_factory=dict)  # those that were made in advance

    calls: dict[str, Event] = field(default_factory=dict)  # by key
    wordings: set[tuple[str, int]] = field(default_factory=set)  # (session, wording)
    memories: set[str] = field(default_factory=set)  # by name
    sessions: dict[str, int] = field(default_factory=dict)  # each from which time on
    regroup: bool = False
    projects_edited: bool = False  # a merge or a renaming may have come or gone

    seen: dict[int, Event] = field(default_factory=dict)  # by seq, to spare decoding them again
    changed: set[int] = field(default_factory=set)  # ids of records written or deleted
    _projects: dict[str, dict[str, str]] = field(default_factory=dict)

    def touch(self, session: str, at: int) -> None:
        self.sessions[session] = min(at, self.sessions.get(session, at))

    def event(self, seq: int) -> Event | None:
        return self.seen.get(seq) or next(self.log.with_seqs([seq]), None)

    def visible(self, events: Iterable[Event]) -> list[Event]:
        """Those that the tables have reached, and that aren't forgotten or taken back."""
        events = [event for event in events if event.seq <= self.seq]
        gone = self.hidden_among(event.key for event in events) | self.undone
        return [event for event in events if event.key not in gone]

    @cached_property
    def undone(self) -> set[str]:
        """The keys of the edits that have been taken back."""
        bodies = (event.body for event in self.log.events(kinds=[EditUndone], through=self.seq))
        return {body.edit for body in bodies if isinstance(body, EditUndone)}

    def hidden_among(self, keys: Iterable[str]) -> set[str]:
        rows = self.db.execute(f"SELECT key FROM hidden WHERE key {IN_LIST}", (as_list(keys),))
        return {key for (key,) in rows}

    def delete(self, table: str, where: str, *values: object) -> None:
        """Delete records, and let the indexes know."""
        ids = self.db.execute(f"SELECT id FROM {table} WHERE {where}", values).fetchall()
        if ids:
            self.changed.update(id_ for (id_,) in ids)
            self.db.execute(f"DELETE FROM {table} WHERE {where}", values)

    def record_columns(self, event: Event, at: int) -> dict[str, Any]:
        """The columns that every record of a session has. Its project is its session's."""
        if event.session not in self._projects:
            sql = "SELECT project, project_id FROM sdk_sessions WHERE sdk_session_id = ?"
            found = self.db.execute(sql, (event.session,)).fetchone()
            self._projects[event.session] = dict(found or {"project": "", "project_id": ""})
        return {
            "key": event.key,
            "session_id": event.session,
            **self._projects[event.session],
            "agent": event.agent,
            "at": at,
            "created_at": clock.to_iso(at),
        }


@contextmanager
def skipping_failure(what: str, db: sqlite3.Connection) -> Iterator[None]:
    """An event that can't be handled holds nothing up. Failing storage is another matter."""
    try:
        yield
    except (sqlite3.DatabaseError, MemlogError, OSError):
        raise
    except Exception as error:
        logger.error("Skipped %s: %s", what, type(error).__name__, exc_info=True)
        db.execute("REPLACE INTO skipped VALUES (?, ?)", (what, type(error).__name__))
