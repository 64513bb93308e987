"""Hiding records, and undoing that. `purging` makes it final."""

import sqlite3
from collections.abc import Sequence
from functools import cache
from itertools import chain

from msgspec import Struct

from memlog import access, clock
from memlog.capture.gate import Gate
from memlog.capture.ingest import ingest_everything
from memlog.errors import MemlogError, NotFound
from memlog.events import (
    Event,
    Forgotten,
    MemoryRemembered,
    Place,
    Restored,
    SessionStarted,
    SummaryImported,
    TurnDistilled,
    new_event,
)
from memlog.home import Home
from memlog.log.hiding import hidden_events
from memlog.log.rows import Row, to_place
from memlog.log.store import EventLog
from memlog.log.tombstones import BOOKKEEPING, TOMBSTONE_TYPES, Tombstones, active_tombstones
from memlog.privacy.matching import matcher
from memlog.projections.records import Record, hidden_keys, memories_given_by, records_by_id
from memlog.projections.store import open_tables
from memlog.projections.tables.memories import histories
from memlog.projections.tables.projects import project_of
from memlog.projections.tables.sessions import ids as session_ids
from memlog.records.details import find_record, source_events
from memlog.records.projects import require_project
from memlog.records.sessions import find_session

_PREVIEW = 15


class Selection(Struct, frozen=True, kw_only=True):
    """Records by id; or else what meets all the other conditions that are given."""

    ids: Sequence[str] = ()
    session: str = ""
    project: str = ""
    folder: str = ""  # against which a project's path is resolved
    since: int | None = None
    until: int | None = None
    matching: str = ""


class Plan(Struct, frozen=True):
    tombstone: Forgotten
    events: int  # that it hides, with their copies and what drew on them
    preview: list[Record]  # the first of their records


def plan(home: Home, selection: Selection) -> Plan:
    """What forgetting this would hide. Changes nothing."""
    ingest_everything(home)  # or a copy that is still on its way would be missed
    with access.writing(home) as gate, open_tables(home.tables) as db:
        return plan_for(db, gate.log, _tombstone(db, gate, selection))


def plan_for(db: sqlite3.Connection, log: EventLog, tombstone: Forgotten) -> Plan:
    named = Tombstones().with_clocks_of(log.tombstones().in_force)
    named.add(tombstone)
    keys = hidden_events(log, named).keys() - hidden_keys(db)
    seqs = [row.seq for row in sorted(log.outlines(keys=keys), key=lambda row: row.at)]
    records = records_by_id(db, seqs[: _PREVIEW * 20])
    return Plan(tombstone, len(keys), [records[seq] for seq in seqs if seq in records][:_PREVIEW])


def forget(home: Home, tombstone: Forgotten) -> int:
    """Returns the tombstone's id, by which it can be restored."""
    event = new_event(tombstone)
    with access.writing(home) as gate:
        gate.record(event)
        return next(gate.log.with_keys([event.key])).seq


def restorable(log: EventLog) -> list[Event]:
    return active_tombstones(log.of_type(*TOMBSTONE_TYPES))


def restore(
    home: Home, ids: Sequence[int] = (), session: str = "", everything: bool = False
) -> list[int]:
    """Undo the latest forget, or those that have these ids, or hide these records or session."""
    with access.writing(home) as gate:
        log = gate.log
        active = restorable(log)
        if ids or session:
            rows = [*log.outlines(seqs=ids), *log.outlines(sessions=_meant(log, session))]
            active = [event for event in active if event.seq in ids or _hides_any(log, event, rows)]
        elif not everything:
            active = active[-1:]
        if not active:
            raise NotFound(
                "There is nothing of that to restore: it is not forgotten, or it was purged."
            )
        gate.record(new_event(Restored(tuple(event.key for event in active))))
    return [event.seq for event in active]


def _meant(log: EventLog, session: str) -> set[str]:
    """By the log, since the tables don't know a session that is forgotten."""
    starts = list(log.outlines(kinds=[SessionStarted])) if session else []
    exact = {row.session for row in starts if session.lstrip("#") in (row.session, str(row.seq))}
    fitting = exact or {row.session for row in starts if row.session.startswith(session)}
    if len(fitting) > 1:
        raise MemlogError(f"{len(fitting)} sessions start with {session}. Give more of the id.")
    return fitting


def _hides_any(log: EventLog, tombstone: Event, rows: list[Row]) -> bool:
    hidden = hidden_events(log, Tombstones.in_force([tombstone]))
    return any(row.key in hidden for row in rows)


def _tombstone(db: sqlite3.Connection, gate: Gate, chosen: Selection) -> Forgotten:
    log = gate.log
    timed = chosen.since is not None or chosen.until is not None
    scoped = bool(chosen.session or chosen.project)
    if bool(chosen.ids) == (scoped or timed or bool(chosen.matching.strip())):
        raise MemlogError(
            "Name records by id, or else use --session, --project, --since, --until or --matching."
        )
    if chosen.ids:
        return Forgotten(
            keys=tuple(key for id_ in chosen.ids for key in _keys_of(db, log, find_record(db, id_)))
        )
    since = chosen.since or 0
    until = clock.LATEST if chosen.until is None else chosen.until
    # A span would travel, and hide what other homes hold of projects that were never shown here.
    if not (scoped or chosen.matching or gate.settings.sync_url):
        return _span(log, since, until)
    sessions, loose = _scope(db, log, chosen) if scoped else ([], [])
    if not (timed or chosen.matching):
        return Forgotten(sessions=tuple(sessions), keys=tuple(loose))
    says = matcher(db, chosen.matching)
    rows = chain(log.rows(sessions=sessions), log.rows(keys=loose)) if scoped else log.rows()
    keys = [row.key for row in rows if since <= row.at <= until and says(row)]
    if chosen.matching:
        for memory in memories_given_by(db, keys):
            keys += _keys_of(db, log, memory)
    return Forgotten(keys=tuple(dict.fromkeys(keys)))


def _span(log: EventLog, since: int, until: int) -> Forgotten:
    """It never reaches into the future, so what a clock that was ahead recorded is named too."""
    span = since, min(until, clock.now())
    reach = Tombstones(spans=[span]).with_clocks_of(log.tombstones().in_force)
    rows = log.outlines(since=since, until=until, blank=False)
    beyond = (row.key for row in rows if row.type not in BOOKKEEPING and not reach.covers(row))
    return Forgotten(between=span, keys=tuple(beyond))


def _keys_of(db: sqlite3.Connection, log: EventLog, record: Record) -> list[str]:
    if record.kind == "summary":
        written = SessionStarted, SummaryImported, TurnDistilled
        return [event.key for event in log.of_type(*written, session=record.session_id)]
    if record.kind != "memory":
        return [event.key for event in source_events(db, log, record)] or [record.key]  # if damaged
    # A memory goes with its earlier values, or the last of them would take its place.
    events = next(each.events for each in histories(db, log, record.title) if each.id == record.id)
    return [event.key for event in events if isinstance(event.body, MemoryRemembered)]


def _scope(db: sqlite3.Connection, log: EventLog, chosen: Selection) -> tuple[list[str], list[str]]:
    """The sessions, and the keys of what belongs to no session, such as memories and renamings."""
    project_id = require_project(db, chosen.project, chosen.folder).id if chosen.project else ""
    sessions = session_ids(db, project_id)
    if chosen.session:
        if (session := find_session(db, chosen.session)) not in sessions:
            raise NotFound(f"The session {session} is not one of {chosen.project}.")
        return [session], []

    @cache
    def is_its(place: Place | None) -> bool:
        project = project_of(db, place)
        return project is not None and project.id == project_id

    # The tables lack what is hidden already, and that may yet be restored.
    listed = set(session_ids(db))
    hidden = {
        start.session
        for start in log.of_type(SessionStarted)
        if start.session not in listed and is_its(start.place)
    }
    placed = (row for row in log.outlines(sessions=[""]) if row.place)
    loose = [row.key for row in placed if row.place and is_its(to_place(row.place))]
    return [*sessions, *sorted(hidden)], loose
