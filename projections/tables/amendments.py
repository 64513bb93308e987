"""What later events say about earlier ones. An amendment may arrive before its target."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from memlog.database import IN_LIST, as_list
from memlog.events import Event, Note, RecordCorrected, StepClosed, SummaryImported, TurnDistilled
from memlog.projections import store
from memlog.projections.tables.batch import Batch


class Amended(NamedTuple):
    """The latest of each kind."""

    correction: str = ""
    note: Note | None = None
    reversed: bool = False


def note(batch: Batch, event: Event) -> set[str]:
    """Returns the keys of the events that it amends."""
    said = list(_said_by(event))
    for target, kind, at, content in said:
        batch.db.execute(
            "REPLACE INTO amendments VALUES (?, ?, ?, ?, ?, ?, ?)",
            (target, kind, at, event.key, event.seq, event.session, store.as_json(content)),
        )
    if said:
        batch.touch(event.session, event.at)
    return {target for target, *_ in said}


def clear(batch: Batch, session: str) -> set[str]:
    """Returns the keys of the events that are amended no more."""
    targets = batch.db.execute(
        "SELECT target FROM amendments WHERE session = ?", (session,)
    ).fetchall()
    batch.db.execute("DELETE FROM amendments WHERE session = ?", (session,))
    return {target for (target,) in targets}


def of_record(db: sqlite3.Connection, keys: Sequence[str]) -> Amended:
    sql = "SELECT at, source, kind, content FROM amendments WHERE target = ?"
    rows = sorted(tuple(row) for key in keys for row in db.execute(sql, (key,)))
    if not (latest := {kind: content for *_, kind, content in rows}):
        return Amended()
    return Amended(
        msgspec.json.decode(latest.get("correction", '""'), type=str),
        msgspec.json.decode(latest["note"], type=Note) if "note" in latest else None,
        "reversal" in latest,
    )


def about(db: sqlite3.Connection, targets: Iterable[str]) -> list[sqlite3.Row]:
    """All that is said about these records or sessions, oldest first."""
    sql = f"SELECT * FROM amendments WHERE target {IN_LIST} ORDER BY at, source"
    return db.execute(sql, (as_list(targets),)).fetchall()


def _said_by(event: Event) -> Iterator[tuple[str, str, int, object]]:
    """Each target, with the kind of amendment, the time from which it holds, and its content."""
    match event.body:
        case RecordCorrected(inputs=keys, text=text):
            yield from ((key, "correction", event.at, text) for key in keys)
        case StepClosed(text=text):
            yield event.session, "closed", event.at, [text]
        case SummaryImported(summary=summary):
            yield event.session, "imported summary", event.at, summary
        case TurnDistilled() as turn:
            yield from ((key, "note", event.at, note) for key, note in turn.notes.items())
            yield from ((key, "reversal", event.at, None) for key in turn.reversed)
            yield event.session, "summary", turn.through, turn.summary
            if turn.finished:
                yield event.session, "finished", turn.through, turn.finished
