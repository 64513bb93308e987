"""`observations`: the rules' note for each call, unless a model or the user has reworded it."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from msgspec.structs import asdict, replace

from memlog.database import IN_LIST, as_list
from memlog.events import CallUpdated, Event, Note, NoteImported, ToolCalled
from memlog.log.store import EventLog
from memlog.projections import store
from memlog.projections.rules import Reading, read_call
from memlog.projections.tables import amendments
from memlog.projections.tables.batch import Batch, skipping_failure
from memlog.text import one_line

_LONGEST_TITLE = 2000  # of those that a person gives
_NOT_A_CALL = {
    **dict.fromkeys(("tool_name", "action", "subagent", "verifies", "error"), ""),
    "outcome": "ok",
    "passed": True,
    "raw_size": 0,
}


def by_id(db: sqlite3.Connection, id_: int) -> sqlite3.Row | None:
    return next(db.execute("SELECT * FROM observations WHERE id = ?", (id_,)), None)


def imported_as(db: sqlite3.Connection, source: str, former_id: int) -> list[int]:
    """The id of the note that had this one in another tool, if there is one."""
    sql = "SELECT id FROM observations WHERE former_id = ? AND author = ? ORDER BY id DESC LIMIT 1"
    return [id_ for (id_,) in db.execute(sql, (former_id, source))]


def with_error(
    db: sqlite3.Connection, project_id: str, error: str, before: int, limit: int
) -> list[sqlite3.Row]:
    """The latest first."""
    sql = """SELECT * FROM observations WHERE project_id = ? AND error != '' AND error = ?
             AND at < ? ORDER BY at DESC LIMIT ?"""
    return db.execute(sql, (project_id, error, before, limit)).fetchall()


def following(db: sqlite3.Connection, call: sqlite3.Row, until: int, limit: int) -> sqlite3.Cursor:
    sql = """SELECT * FROM observations WHERE session_id = ? AND (at, key) > (?, ?) AND at < ?
             ORDER BY at, key LIMIT ?"""
    return db.execute(sql, (call["session_id"], call["at"], call["key"], until, limit))


def approved_plan(db: sqlite3.Connection, session: str) -> sqlite3.Row | None:
    """The latest."""
    sql = """SELECT * FROM observations WHERE session_id = ? AND action = 'plan'
             AND outcome = 'ok' ORDER BY at DESC LIMIT 1"""
    return next(db.execute(sql, (session,)), None)


def runs_and_edits(db: sqlite3.Connection, session: str, limit: int) -> list[sqlite3.Row]:
    """The latest commands that did something, and the edits among them. Oldest first."""
    sql = """SELECT id, session_id, project_id, at, action, verifies, passed, corrected
             FROM observations WHERE session_id = ? AND (verifies != '' OR action = 'edit')
             ORDER BY at DESC, key DESC LIMIT ?"""
    return db.execute(sql, (session, limit)).fetchall()[::-1]


def count_by_type(db: sqlite3.Connection, project_id: str = "") -> dict[str, int]:
    """The commonest first."""
    sql = f"SELECT type, count(*) FROM observations {_of(project_id)} GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(db.execute(sql, (project_id,)))


def sizes(db: sqlite3.Connection) -> tuple[int, ...]:
    """The number of calls that have tool text, its characters, and those of their notes."""
    sql = """SELECT count(*), total(raw_size), total(length(title) + length(narrative)
                    + (SELECT total(length(value)) FROM json_each(facts)))
             FROM observations WHERE raw_size > 0"""
    return tuple(map(int, db.execute(sql).fetchone()))


def busiest_files(db: sqlite3.Connection, project_id: str, limit: int) -> list[sqlite3.Row]:
    sql = f"""SELECT path, project, sum(modified) AS modified, sum(NOT modified) AS read
              FROM observations JOIN observed_files USING (id) {_of(project_id)}
              GROUP BY project_id, path ORDER BY count(*) DESC, path LIMIT ?"""
    return db.execute(sql, (project_id, limit)).fetchall()


def paths_among(db: sqlite3.Connection, project_id: str, paths: Iterable[str]) -> list[str]:
    return _paths(db, project_id, f"path {IN_LIST}", as_list(paths))


def paths_ending(db: sqlite3.Connection, project_id: str, ending: str) -> list[str]:
    return _paths(db, project_id, "substr('/' || path, -length(?1)) = ?1", ending)


def _paths(db: sqlite3.Connection, project_id: str, condition: str, value: str) -> list[str]:
    sql = f"""SELECT DISTINCT path FROM observed_files f WHERE {condition}
              AND ?2 IN ('', (SELECT project_id FROM observations WHERE id = f.id))"""
    return [path for (path,) in db.execute(sql, (value, project_id))]


def _of(project_id: str) -> str:
    return "WHERE project_id = ?" if project_id else "WHERE ? = ''"


def calls_of(db: sqlite3.Connection, log: EventLog, ids: Iterable[int]) -> dict[int, ToolCalled]:
    """The raw call behind each observation that has one, with all that was learnt of it later."""
    events = _updated(db, log, list(log.with_seqs(ids)))
    return {event.seq: event.body for event in events if isinstance(event.body, ToolCalled)}


def _updated(db: sqlite3.Connection, log: EventLog, events: list[Event]) -> list[Event]:
    by_key = {event.key: event for event in events}
    updates = log.with_seqs(amendments.call_updates(db, by_key))
    for update in sorted(updates, key=_precedence):
        news = update.body
        assert isinstance(news, CallUpdated)
        if (event := by_key.get(news.inputs[0])) and isinstance(call := event.body, ToolCalled):
            call = replace(call, outcome=news.outcome or call.outcome)
            if news.size > call.size:
                call = replace(call, output=news.output, size=news.size)
            by_key[event.key] = replace(event, body=call)
    return list(by_key.values())


def _precedence(update: Event) -> tuple[object, ...]:
    """A verdict may be stamped before the call's own result, and a refusal is the last word."""
    outcome = getattr(update.body, "outcome", None)
    return outcome != "unknown", outcome == "declined", update.order


def write_all(batch: Batch) -> None:
    for event in _updated(batch.db, batch.log, list(batch.calls.values())):
        if event is not batch.calls[event.key]:  # more is known than was read in advance
            batch.readings.pop(event.seq, None)
        with skipping_failure(f"event #{event.seq}", batch.db):
            _write(batch, event)


def clear(batch: Batch, session: str) -> None:
    sql = (
        "DELETE FROM observed_files WHERE id IN (SELECT id FROM observations WHERE session_id = ?)"
    )
    batch.db.execute(sql, (session,))
    batch.delete("observations", "session_id = ?", session)


def _write(batch: Batch, event: Event) -> None:
    note, columns = _as_recorded(batch, event)
    amended = amendments.of_record(batch.db, [event.key])
    columns["type_alone"] = note.type
    if amended.note:
        note = replace(amended.note, files_read=note.files_read, files_modified=note.files_modified)
        columns |= {"author": "model", "weight": max(columns["weight"], _weight(note))}
    if parts := amended.parts:
        note = replace(note, title=one_line(parts.get("title", note.title), _LONGEST_TITLE))
        if "body" in parts:
            note = replace(note, narrative=parts["body"], facts=())
        columns["weight"] = max(columns["weight"], 2)
    columns |= {"id": event.seq, "corrected": bool(parts), "reversed": amended.reversed}
    store.put(
        batch.db, "observations", batch.record_columns(event, event.at) | asdict(note) | columns
    )
    files = dict.fromkeys(note.files_read, False) | dict.fromkeys(note.files_modified, True)
    batch.db.execute("DELETE FROM observed_files WHERE id = ?", (event.seq,))
    batch.db.executemany(
        "REPLACE INTO observed_files VALUES (?, ?, ?)",
        ((event.seq, *file) for file in files.items()),
    )
    batch.changed.add(event.seq)


def _as_recorded(batch: Batch, event: Event) -> tuple[Note, dict[str, Any]]:
    if isinstance(event.body, NoteImported):
        note, source, former_id = event.body.note, event.body.source, event.body.former_id
        return note, _NOT_A_CALL | {
            "author": source,
            "weight": _weight(note),
            "former_id": former_id,
        }
    call = event.body
    assert isinstance(call, ToolCalled)
    ready = batch.readings.get(event.seq)
    reading = ready if isinstance(ready, Reading) else read_call(call, event.place)
    plans = call.action in ("todos", "task") and call.outcome == "ok"
    return reading.note, {
        "author": "rules",
        "weight": reading.weight,
        "tool_name": call.tool,
        "action": call.action,
        "outcome": call.outcome,
        "subagent": call.subagent,
        "verifies": reading.check if call.outcome != "unknown" else "",
        "passed": reading.passed and call.outcome != "unknown",
        "error": reading.error,
        "raw_size": call.size,
        "details": reading.details,
        "commits": reading.commits,
        "pull_requests": reading.pull_requests,
        # A subagent's own list is its business, but tasks are shared by the whole session.
        "todos": call.todos if plans and not (call.subagent and call.action == "todos") else None,
    }


def _weight(note: Note) -> int:
    """Somebody thought it worth writing."""
    return 3 if note.type == "decision" else 2
