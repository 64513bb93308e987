"""What later events say about earlier ones. An amendment may arrive before its target."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from memlog.database import IN_LIST, as_list
from memlog.events import (
    BranchSeen,
    CallUpdated,
    Event,
    InstructionJudged,
    Note,
    RecordCorrected,
    SessionContinued,
    StepClosed,
    SummaryImported,
    TurnDistilled,
)
from memlog.projections import store
from memlog.projections.tables.batch import Batch


class Amended(NamedTuple):
    """The latest of each kind."""

    correction: str = ""  # as it was given
    parts: Mapping[str, str] = {}  # what all corrections have changed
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
    changes = (json.loads(content) for *_, kind, content in rows if kind == "corrected parts")
    return Amended(
        json.loads(latest.get("correction", '""')),
        {part: text for change in changes for part, text in change.items()},
        msgspec.json.decode(latest["note"], type=Note) if "note" in latest else None,
        "reversal" in latest,
    )


def corrected_parts(db: sqlite3.Connection, keys: Sequence[str]) -> Mapping[str, str]:
    """The latest wording of each part that was corrected, of the record that these make up."""
    return of_record(db, keys).parts


def of_session(db: sqlite3.Connection, session: str, kind: str) -> list[tuple[int, str, str]]:
    """The time, the source's key and the content as JSON, oldest first."""
    sql = """SELECT at, source, content FROM amendments WHERE target = ? AND kind = ?
             ORDER BY at, source"""
    return list(map(tuple, db.execute(sql, (session, kind))))


def call_updates(db: sqlite3.Connection, keys: Iterable[str]) -> list[int]:
    """The seqs of the events that update these calls."""
    sql = f"SELECT seq FROM amendments WHERE target {IN_LIST} AND kind = 'update'"
    return [seq for (seq,) in db.execute(sql, (as_list(keys),))]


def title_and_body(text: str) -> dict[str, str]:
    """One line is a title, and leaves the body alone."""
    title, _, body = text.strip().partition("\n")
    return {"title": title.strip()} | ({"body": body.strip()} if body else {})


def about(db: sqlite3.Connection, targets: Iterable[str]) -> list[sqlite3.Row]:
    """All that is said about these records or sessions, oldest first."""
    sql = f"SELECT * FROM amendments WHERE target {IN_LIST} ORDER BY at, source"
    return db.execute(sql, (as_list(targets),)).fetchall()


def _said_by(event: Event) -> Iterator[tuple[str, str, int, object]]:
    """Each target, with the kind of amendment, the time from which it holds, and its content."""
    match event.body:
        case BranchSeen(branch=branch):
            yield event.session, "branch", event.at, branch
        case SessionContinued(previous=previous):
            yield event.session, "continues", event.at, previous
        case CallUpdated(inputs=keys):  # raw tool text stays in the log
            yield from ((key, "update", event.at, None) for key in keys)
        case RecordCorrected(inputs=keys, text=text, parts=parts):
            for key in keys:
                yield key, "correction", event.at, text
                yield key, "corrected parts", event.at, parts or title_and_body(text)
        case StepClosed(text=text):
            yield event.session, "closed", event.at, [text]
        case InstructionJudged() as judged:
            yield event.session, "instruction", event.at, judged
        case SummaryImported(summary=summary):
            yield event.session, "imported summary", event.at, summary
        case TurnDistilled() as turn:
            yield from ((key, "note", event.at, note) for key, note in turn.notes.items())
            yield from ((key, "reversal", event.at, None) for key in turn.reversed)
            yield event.session, "summary", turn.through, turn.summary
            if turn.finished:
                yield event.session, "finished", turn.through, turn.finished
            if turn.instructions:
                yield event.session, "proposed instructions", turn.through, turn.instructions
            if turn.work:
                yield event.session, "work", turn.through, turn.work
            if turn.replaced:
                yield event.session, "replaced", turn.through, turn.replaced
