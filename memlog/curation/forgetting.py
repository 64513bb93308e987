"""Hiding records, and undoing that. `purging` makes it final."""

import sqlite3
from collections.abc import Callable, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from memlog import access, clock
from memlog.capture.ingest import ingest_everything
from memlog.curation.edits import editing
from memlog.curation.lessons import spread_verdicts
from memlog.curation.matching import matcher
from memlog.errors import MemlogError, NotFound
from memlog.events import (
    Event,
    Forgotten,
    MemoryRemembered,
    Restored,
    SessionStarted,
    SummaryImported,
    TurnDistilled,
    new_event,
)
from memlog.home import Home
from memlog.log.filters import Filter
from memlog.log.hiding import hidden_by, hidden_now
from memlog.log.retelling import inherited
from memlog.log.rows import Row
from memlog.log.store import EventLog
from memlog.log.tombstones import (
    BOOKKEEPING,
    TOMBSTONE_TAGS,
    TOMBSTONE_TYPES,
    active_tombstones,
)
from memlog.log.whereabouts import Whereabouts
from memlog.projections.records import Record, memories_given_by, records_by_id
from memlog.projections.tables import lessons
from memlog.projections.tables.memories import histories
from memlog.projections.tables.projects import project_of
from memlog.recall.records.details import find_record, source_events
from memlog.recall.records.projects import in_projects, require_project
from memlog.recall.records.sessions import find_session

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


class ForgetPlan(Struct, frozen=True):
    tombstone: Forgotten
    events: int  # that it hides, with their copies and what drew on them
    preview: list[Record]  # the first of their records
    projects: list[str]  # the names of all that they are in


class Restoration(Struct, frozen=True):
    restored: list[int]  # the ids of the forgets that were undone
    caveat: str  # what is not back all the same, and why


def plan(home: Home, selection: Selection) -> ForgetPlan:
    """What forgetting this would hide."""
    ingest_everything(home)  # or a copy that is still on its way would be missed
    with editing(home) as (gate, db):
        log = gate.log
        spread_verdicts(gate, db)
        tombstone = _tombstone(db, log, selection)
        retellings = inherited(log, hidden_by(log, new_event(tombstone)))
        tombstone = replace(tombstone, keys=(*tombstone.keys, *retellings))
        keys = hidden_by(log, new_event(tombstone)).keys() - hidden_now(log).keys()
        rows = sorted(log.outlines(keys=keys), key=lambda row: row.at)
        seqs = [row.seq for row in rows[: _PREVIEW * 20]]
        records = records_by_id(db, seqs)
        preview = [records[seq] for seq in seqs if seq in records][:_PREVIEW]
        places = set(chain.from_iterable(map(Whereabouts(log).of, rows)))
        names = {project.name for place in places if (project := project_of(db, place))}
        return ForgetPlan(tombstone, len(keys), preview, sorted(names))


def forget(home: Home, tombstone: Forgotten) -> int:
    """Returns the tombstone's id, by which it can be restored."""
    event = new_event(tombstone)
    with access.writing(home) as gate:
        gate.record(event)
        return next(gate.log.events(keys=[event.key])).seq


def restorable(log: EventLog) -> list[Event]:
    return active_tombstones(log.of_type(*TOMBSTONE_TYPES))


def restore(
    home: Home, ids: Sequence[int] = (), session: str = "", everything: bool = False
) -> Restoration:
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
        hidden = still_hidden(log, active)
        named = (e.body.keys for e in active if isinstance(e.body, Forgotten))
        values = list(log.events(kinds=[MemoryRemembered], keys=chain.from_iterable(named)))
    caveat = hidden or access.on_snapshot(home, lambda db: _outdated(db, values))
    return Restoration([event.seq for event in active], caveat)


def still_hidden(log: EventLog, undone: Sequence[Event]) -> str:
    """Says so if other forgets cover what these did."""
    freed = hidden_by(log, *undone).keys()
    if not (held := freed & hidden_now(log).keys()):
        return ""
    what = "It" if held == freed else "Part of it"
    others = [str(e.seq) for e in restorable(log) if not held.isdisjoint(hidden_by(log, e))]
    if not others:
        return f"{what} was purged with something else, and is gone."
    cure = f"`memlog restore {' '.join(others)}` undoes that."
    return f"{what} is still hidden by another forget. {cure}"


def _outdated(db: sqlite3.Connection, values: Sequence[Event]) -> str:
    """Says so if these values of memories are back only as history."""
    keys = {event.key for event in values}
    names = {event.body.name for event in values if isinstance(event.body, MemoryRemembered)}
    changed = names - {memory.title for memory in memories_given_by(db, list(keys))}
    return " ".join(
        f"The memory {name} has changed since, so the old value is only in `memlog memory history`."
        for name in sorted(changed)
    )


def _meant(log: EventLog, session: str) -> set[str]:
    """By the log, since the tables don't know a session that is forgotten."""
    starts = list(log.outlines(kinds=[SessionStarted])) if session else []
    exact = {row.session for row in starts if session.lstrip("#") in (row.session, str(row.seq))}
    fitting = exact or {row.session for row in starts if row.session.startswith(session)}
    if len(fitting) > 1:
        raise MemlogError(f"{len(fitting)} sessions start with {session}. Give more of the id.")
    return fitting


def _hides_any(log: EventLog, tombstone: Event, rows: list[Row]) -> bool:
    hidden = hidden_by(log, tombstone)
    return any(row.key in hidden for row in rows)


def _tombstone(db: sqlite3.Connection, log: EventLog, chosen: Selection) -> Forgotten:
    """It names only sessions that are in the log now, so that it is harmless wherever it goes."""
    timed = chosen.since is not None or chosen.until is not None
    scoped = bool(chosen.session or chosen.project)
    if bool(chosen.ids) == (scoped or timed or bool(chosen.matching.strip())):
        raise MemlogError(
            "Name records by id, or else use --session, --project, --since, --until or --matching."
        )
    if chosen.ids:
        records = (_record(db, id_) for id_ in chosen.ids)
        return Forgotten(keys=tuple(key for each in records for key in _keys_of(db, log, each)))
    if chosen.session and not (chosen.project or timed or chosen.matching):
        return Forgotten(sessions=(find_session(db, chosen.session),))
    since = max(chosen.since or 0, int(timed))  # from 0, a stretch would take bookkeeping too
    until = clock.LATEST if chosen.until is None else chosen.until
    scope: Filter = {"since": since, "until": until, "blank": False}
    if chosen.session:
        scope["sessions"] = [find_session(db, chosen.session)]
    is_there = _is_in(db, log, chosen)
    if chosen.matching:
        says = matcher(db, chosen.matching)
        keys = [row.key for row in log.rows(**scope) if says(row) and is_there(row)]
        for memory in memories_given_by(db, keys):
            keys += _keys_of(db, log, memory)
        return Forgotten(keys=tuple(dict.fromkeys(keys)))

    spared = BOOKKEEPING if timed else TOMBSTONE_TAGS
    keys, sessions, shared = [], set(), {""}
    for row in log.outlines(**scope):
        if row.type in spared:
            continue
        if is_there(row):
            keys.append(row.key)
            sessions.add(row.session)
        else:
            shared.add(row.session)  # with another project
    # A stretch also takes what a transcript adds later, and never reaches into the future.
    stretch = since, min(until, clock.now())
    return Forgotten(keys=tuple(keys), stretches=dict.fromkeys(sorted(sessions - shared), stretch))


def _record(db: sqlite3.Connection, id_: str) -> Record:
    """A lesson is a line of one record or more, and only whole records are forgotten."""
    for lesson in lessons.named(db, id_.strip().removeprefix("#")) if "." in id_ else ():
        holders = dict.fromkeys(str(each.record) for each in lessons.mentions_of(db, lesson))
        raise MemlogError(
            f"#{lesson.id} is a lesson. `memlog lessons dismiss {lesson.id}` stops it being told, "
            f"and `memlog forget {' '.join(holders)}` hides the records that hold it."
        )
    return find_record(db, id_)


def _is_in(db: sqlite3.Connection, log: EventLog, chosen: Selection) -> Callable[[Row], bool]:
    """A test of whether an event is about the chosen project. With none, all are."""
    if not chosen.project:
        return lambda row: True
    is_its = in_projects(log.home, [require_project(db, chosen.project, chosen.folder).id])
    whereabouts = Whereabouts(log)
    return lambda row: any(map(is_its, whereabouts.of(row)))


def _keys_of(db: sqlite3.Connection, log: EventLog, record: Record) -> list[str]:
    if record.kind == "summary":
        written = SessionStarted, SummaryImported, TurnDistilled
        return [event.key for event in log.of_type(*written, session=record.session_id)]
    if record.kind != "memory":
        return [event.key for event in source_events(db, log, record)] or [record.key]  # if damaged
    # A memory goes with its earlier values, or the last of them would take its place.
    events = next(each.events for each in histories(db, log, record.title) if each.id == record.id)
    return [event.key for event in events if isinstance(event.body, MemoryRemembered)]
