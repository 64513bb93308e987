"""`observations`: the rules' note for each call, unless a model or the user has reworded it."""

from typing import Any

from msgspec.structs import asdict, replace

from memlog.events import Event, Note, NoteImported, ToolCalled
from memlog.projections import store
from memlog.projections.rules import read_call
from memlog.projections.tables import amendments
from memlog.projections.tables.batch import Batch, skipping_failure
from memlog.text import one_line

_NOT_A_CALL = {
    **dict.fromkeys(("tool_name", "action", "subagent", "verifies", "error"), ""),
    "outcome": "ok",
    "passed": True,
    "raw_size": 0,
}


def write_all(batch: Batch) -> None:
    for event in batch.calls.values():
        with skipping_failure(f"event #{event.seq}"):
            _write(batch, event)


def clear(batch: Batch, session: str) -> None:
    sql = (
        "DELETE FROM observed_files WHERE id IN (SELECT id FROM observations WHERE session_id = ?)"
    )
    batch.db.execute(sql, (session,))
    batch.delete("observations", "session_id = ?", session)


def _write(batch: Batch, event: Event) -> None:
    note, columns = _as_recorded(event)
    amended = amendments.of_record(batch.db, [event.key])
    columns["type_alone"] = note.type
    if amended.note:
        note = replace(amended.note, files_read=note.files_read, files_modified=note.files_modified)
        columns |= {"author": "model", "weight": max(columns["weight"], _weight(note))}
    if text := amended.correction:
        title = one_line(text)
        note = replace(note, title=title, narrative="" if text == title else text, facts=())
        columns["weight"] = max(columns["weight"], 2)
    columns |= {"id": event.seq, "corrected": bool(text), "reversed": amended.reversed}
    store.put(
        batch.db, "observations", batch.record_columns(event, event.at) | asdict(note) | columns
    )
    files = dict.fromkeys(note.files_read, False) | dict.fromkeys(note.files_modified, True)
    batch.db.executemany(
        "REPLACE INTO observed_files VALUES (?, ?, ?)",
        ((event.seq, *file) for file in files.items()),
    )
    batch.changed.add(event.seq)


def _as_recorded(event: Event) -> tuple[Note, dict[str, Any]]:
    if isinstance(event.body, NoteImported):
        note, source, former_id = event.body.note, event.body.source, event.body.former_id
        return note, _NOT_A_CALL | {
            "author": source,
            "weight": _weight(note),
            "former_id": former_id,
        }
    call = event.body
    assert isinstance(call, ToolCalled)
    reading = read_call(call, event.place)
    plans = call.action in ("todos", "task") and call.outcome == "ok"
    return reading.note, {
        "author": "rules",
        "weight": reading.weight,
        "tool_name": call.tool,
        "action": call.action,
        "outcome": call.outcome,
        "subagent": call.subagent,
        "verifies": reading.check,
        "passed": reading.passed,
        "error": reading.error,
        "raw_size": call.size,
        # A subagent's own list is its business, but tasks are shared by the whole session.
        "todos": call.todos if plans and not (call.subagent and call.action == "todos") else None,
    }


def _weight(note: Note) -> int:
    """Somebody thought it worth writing."""
    return 3 if note.type == "decision" else 2
