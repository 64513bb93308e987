"""One transaction's work. New events only say what is out of date, which is then made afresh."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from memlog import events as kinds
from memlog.database import IN_LIST, as_list
from memlog.events import Derived, Event
from memlog.log.hiding import hidden_events
from memlog.log.rows import Row, bodies
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TAGS
from memlog.projections.tables import lessons, memories, projects, rows, schema
from memlog.projections.tables.refolding import Refolder
from memlog.session.fold import ACTIVITY, BOUNDS
from memlog.session.hindsight import not_undone

logger = logging.getLogger(__name__)


def _tags(*bases: type[kinds.Body]) -> frozenset[str]:
    return frozenset(body.tag() for base in bases for body in bodies(base))


_DERIVED = _tags(Derived)
_PLACED = _tags(*ACTIVITY, *BOUNDS, kinds.Relocated, kinds.BranchEnded, kinds.MemoryRemembered)
# These change nothing that came before them. Any other event has its whole session folded again.
_IN_PASSING = _tags(
    *(*ACTIVITY, kinds.SessionEnded, kinds.BranchSeen, kinds.SessionNamed, kinds.BranchEnded),
    *(kinds.PullRequestLinked, kinds.LessonsTold),
)
_ABOUT_A_TURN = _tags(kinds.CallUpdated, kinds.CommitSeen, kinds.TurnDistilled)
_PROJECT_EDITS = (kinds.ProjectRenamed, kinds.ProjectsMerged)


@dataclass
class Batch:
    db: sqlite3.Connection
    log: EventLog
    after: int  # the seqs of its events
    through: int
    is_first: bool = False  # the tables are empty, and have no indexes yet
    _stale: dict[str, int] = field(default_factory=dict)  # sessions, each from which time on
    _hidden: dict[str, str] = field(default_factory=dict)  # the session of each, by its key

    def apply(self, progress: Callable[[int], None] = lambda seq: None) -> None:
        anew = self._update_hidden()
        anew |= self._survey(self.log.outlines(after=self.after, through=self.through))
        if anew and not self.is_first:
            self.db.execute(f"DELETE FROM sightings WHERE session {IN_LIST}", (as_list(anew),))
            self._survey(self.log.outlines(sessions=anew, through=self.through))
        moved = self._regroup(always="" in self._stale or "" in anew)
        sql = f"SELECT DISTINCT session FROM sightings WHERE place {IN_LIST}"
        anew.update(session for (session,) in self.db.execute(sql, (as_list(moved),)))
        self._stale |= dict.fromkeys(anew, 0)
        project_of = cache(partial(projects.project_at, self.db))
        refolder = Refolder(
            self.db, self._visible, self.log, self.through, project_of, self.is_first
        )
        sessions = [session for session in self._stale if session]
        for done, session in enumerate(sessions):
            progress(self.through * done // len(sessions))
            self._guarded(
                f"session {session}", partial(refolder.refold, session, self._stale[session])
            )
        if self.is_first:
            for statement in schema.statements(indexes=True):
                self.db.execute(statement)
        changed = refolder.changed
        known = {id_: lessons.write(self.db, id_) for id_ in refolder.unsettled}
        known[""] = known.get("", set()) | self._write_memories(anew="" in anew)
        for project_id, ids in known.items():
            if ids:
                changed |= ids
                lessons.note_revision(self.db, project_id, self.through)
        if not self.is_first:
            rows.insert(self.db, "changed_records", ((id_, self.through) for id_ in changed))

    def _guarded(self, what: str, work: Callable[[], None]) -> None:
        """Odd content holds up nothing but its own session. `updating` reports what is skipped."""
        try:
            work()
        except (ValueError, LookupError, ArithmeticError, RecursionError) as error:
            logger.error("Skipped %s: %s", what, type(error).__name__, exc_info=True)
            rows.insert(self.db, "skipped", [(what, type(error).__name__)])

    def _survey(self, outlines: Iterable[Row]) -> set[str]:
        """Note their places, and what they make stale. Returns the sessions to make anew."""
        seen: dict[tuple[str, str], int] = {}
        about_turns, anew = [], set()
        for row in outlines:
            if row.payload is None or row.key in self._hidden:
                continue
            if row.place and row.type in _PLACED:
                seen[row.session, row.place] = min(
                    row.at, seen.get((row.session, row.place), row.at)
                )
            is_passing = row.type in _IN_PASSING or row.type in _ABOUT_A_TURN
            self._touch(row.session, row.at if is_passing else 0)
            if row.type in _ABOUT_A_TURN and not self.is_first:
                about_turns.append(row.seq)
            if row.type == kinds.EditUndone.tag():
                anew.add(row.session)
        named = (
            getattr(e.body, "covers", None) or e.body.inputs
            for e in self.log.events(seqs=about_turns)
            if isinstance(e.body, Derived)
        )
        for row in self.log.outlines(keys=[key for keys in named for key in keys]):
            self._touch(row.session, row.at)
        self.db.executemany(
            "INSERT INTO sightings VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET at = min(at, excluded.at)",
            ((*where, at) for where, at in seen.items()),
        )
        return anew

    def _touch(self, session: str, at: int) -> None:
        self._stale[session] = min(at, self._stale.get(session, at))

    def _update_hidden(self) -> set[str]:
        """Returns the sessions in which something is newly hidden or restored.

        It looks ahead to the log's head, so that nothing is written only to be deleted.
        """
        tombstones = self.log.tombstones().in_force
        self._hidden = before = dict(self.db.execute("SELECT key, session FROM hidden").fetchall())
        spoiled = set(before.values())
        if not (tombstones or spoiled) or not any(
            row.type in TOMBSTONE_TAGS
            or row.type in _DERIVED
            or row.session in spoiled
            or tombstones.covers(row)
            for row in self.log.outlines(after=self.after, through=self.through)
        ):
            return set()
        self._hidden = now = hidden_events(self.log, tombstones)
        self.db.execute(f"DELETE FROM hidden WHERE key {IN_LIST}", (as_list(before.keys() - now),))
        rows.insert(self.db, "hidden", now.items() - before.items())
        return {session for _, session in before.items() ^ now.items()}

    def _visible(self, events: Iterable[Event]) -> Iterator[Event]:
        return (event for event in events if event.key not in self._hidden)

    def _sessionless(self, *wanted: type[kinds.Body], after: int = 0) -> list[Event]:
        events = self.log.events(
            kinds=[*wanted, kinds.EditUndone], after=after, through=self.through
        )
        return [
            event for event in not_undone(self._visible(events)) if isinstance(event.body, wanted)
        ]

    def _regroup(self, *, always: bool) -> list[str]:
        edits = sorted(self._sessionless(*_PROJECT_EDITS), key=lambda edit: edit.order)
        return projects.regroup(self.db, edits, always=always)

    def _write_memories(self, *, anew: bool) -> set[int]:
        names: set[str] = set()
        if anew:
            names.update(name for (name,) in self.db.execute("SELECT key FROM memories"))
            self.db.execute("DELETE FROM memory_events")
        if "" in self._stale:
            after = 0 if anew else self.after
            for event in self._sessionless(
                kinds.MemoryRemembered, kinds.MemoryTouched, after=after
            ):
                names |= memories.note(self.db, self.log, event)
        return {row[0] for name in names for row in memories.write(self.db, self.log, name)}
