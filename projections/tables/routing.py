"""Which part of the tables each type of event concerns, and the order in which parts are redone."""

from collections.abc import Iterable

from memlog.database import IN_LIST, as_list
from memlog.events import (
    CallRefused,
    ContextCompacted,
    EditUndone,
    Event,
    MemoryRemembered,
    MemoryTouched,
    Message,
    NoteImported,
    ProjectRenamed,
    ProjectsMerged,
    ToolCalled,
)
from memlog.log.copies import MESSAGE_TAGS
from memlog.log.hiding import hidden_events
from memlog.log.rows import Row, to_event
from memlog.log.tombstones import TOMBSTONE_TAGS, Tombstones, inputs_of
from memlog.projections import store
from memlog.projections.tables import (
    amendments,
    branches,
    memories,
    messages,
    observations,
    projects,
    sessions,
    turns,
)
from memlog.projections.tables.batch import Batch, skipping_failure


def apply_rows(batch: Batch, rows: list[Row]) -> None:
    redone = _update_hidden(batch, rows)
    redone.update(row.session for row in rows if row.type == EditUndone.tag())
    amended = {target for session in redone for target in _clear(batch, session)}
    earlier = batch.log.rows(sessions=redone, through=rows[0].seq - 1)
    events = _route_all(batch, [*earlier, *rows])
    sessions.note_all(batch, events)
    amended.update(target for event in events for target in amendments.note(batch, event))
    _reopen(batch, amended)

    if batch.regroup:
        projects.regroup(batch)
    projects.assign(batch, batch.sessions)
    messages.merge_copies(batch)
    observations.write_all(batch)
    for session, since in batch.sessions.items():
        turns.arrange(batch, session, since)
        branches.assign(batch, session, since)
        sessions.link(batch, session)
    memories.write_all(batch)

    store.mark(batch.db, "changed_records", batch.changed, batch.seq)
    store.mark(batch.db, "changed_sessions", batch.sessions, batch.seq)


def _route_all(batch: Batch, rows: list[Row]) -> list[Event]:
    gone = batch.hidden_among(row.key for row in rows) | batch.undone
    events = []
    for row in rows:
        with skipping_failure(f"event #{row.seq}", batch.db):
            if row.key not in gone and (event := to_event(row)):
                _route(batch, event)
                events.append(event)
    return events


def _route(batch: Batch, event: Event) -> None:
    batch.seen[event.seq] = event
    match event.body:
        case ToolCalled() | NoteImported():
            batch.calls[event.key] = event
        case Message() | CallRefused() | ContextCompacted():
            messages.note(batch, event)
        case MemoryRemembered() | MemoryTouched():
            memories.note(batch, event)
        case ProjectRenamed() | ProjectsMerged():
            batch.regroup = batch.projects_edited = True


def _reopen(batch: Batch, keys: Iterable[str]) -> None:
    """Have the records of these events written again."""
    for event in batch.visible(batch.log.with_keys(keys)):
        batch.touch(event.session, event.at)
        _route(batch, event)


def _update_hidden(batch: Batch, rows: list[Row]) -> set[str]:
    """Returns the sessions in which something is newly hidden or restored.

    It looks ahead to the log's head, which spares a replay from writing what it would soon delete.
    """
    tombstones = batch.log.tombstones().in_force
    has_tombstone = any(row.type in TOMBSTONE_TAGS for row in rows)
    if not (has_tombstone or _may_hide(batch, tombstones, rows)):
        return set()
    before = dict(batch.db.execute("SELECT key, session FROM hidden").fetchall())
    now = hidden_events(batch.log, tombstones)
    batch.db.executemany(
        "DELETE FROM hidden WHERE key = ?", ((key,) for key in before.keys() - now)
    )
    batch.db.executemany("INSERT INTO hidden VALUES (?, ?)", now.items() - before.items())
    return {session for _, session in before.items() ^ now.items()}


def _may_hide(batch: Batch, tombstones: Tombstones, rows: list[Row]) -> bool:
    if not tombstones:
        return False
    hidden = batch.hidden_among(key for row in rows for key in (row.key, *inputs_of(row)))
    sql = f"SELECT 1 FROM hidden WHERE session {IN_LIST} LIMIT 1"
    fresh = [row for row in rows if row.key not in hidden]
    spoke_in = as_list({row.session for row in fresh if row.type in MESSAGE_TAGS})
    if batch.db.execute(sql, (spoke_in,)).fetchone():
        return True  # perhaps a late copy of a hidden message
    return any(tombstones.erases(row) or hidden.intersection(inputs_of(row)) for row in fresh)


def _clear(batch: Batch, session: str) -> set[str]:
    """Take back all that a session's events did, and return the keys that they had amended."""
    batch.touch(session, 0)
    batch.regroup = True
    sessions.clear(batch, session)
    messages.clear(batch, session)
    observations.clear(batch, session)
    if not session:
        batch.projects_edited = True
        memories.clear(batch)
    return amendments.clear(batch, session)
