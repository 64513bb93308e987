"""Ticking off a next step or an open lesson, and taking that back."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from memlog.curation.edits import editing, undo
from memlog.errors import MemlogError, NotFound
from memlog.events import StepClosed, new_event
from memlog.home import Home
from memlog.projections.records import records_by_id
from memlog.projections.tables import lessons, pieces
from memlog.text import one_line


class _Closable(NamedTuple):
    id: str
    text: str
    said: str  # as it was first written, by which a tick names it
    session: str
    sources: tuple[str, ...]
    closed_by: str


def close_step(home: Home, reference: str) -> str:
    """Returns its text."""
    with editing(home) as (gate, db):
        found = _find(db, reference, is_closed=False)
        ticks = ((StepClosed(inputs=each.sources, text=each.said), each.session) for each in found)
        gate.record(*(new_event(tick, session=session) for tick, session in ticks))
    return found[-1].text


def reopen_step(home: Home, reference: str) -> str:
    """Returns its text."""
    with editing(home) as (gate, db):
        found = _find(db, reference, is_closed=True)
        ticks = list(gate.log.events(kinds=[StepClosed], keys=[each.closed_by for each in found]))
        if not ticks:
            raise MemlogError(f"A model found #{found[0].id} done. Only a tick can be taken back.")
        undo(gate, ticks)
    return found[-1].text


def _find(db: sqlite3.Connection, reference: str, *, is_closed: bool) -> list[_Closable]:
    """Each mention of the one that has this id, or whose record, piece or summary has it."""
    reference = reference.strip().removeprefix("#")
    named = list(_named(db, reference))
    found = [each for each in named if bool(each.closed_by) == is_closed]
    if len(texts := {each.id: each.text for each in found}) > 1:
        candidates = "; ".join(f"{id_} {one_line(text, 50)}" for id_, text in texts.items())
        raise MemlogError(f"#{reference} has several steps. Name one: {candidates}")
    if found:
        return found
    if is_closed:
        raise NotFound(f"There is no ticked step #{reference}. Only a tick can be taken back.")
    hint = "It is ticked already." if named else "`memlog context` lists them with their ids."
    raise NotFound(f"There is no open step #{reference}. {hint}")


def _named(db: sqlite3.Connection, reference: str) -> Iterator[_Closable]:
    number = reference.partition(".")[0]
    ids = [int(number)] if number.isascii() and number.isdigit() and len(number) < 19 else []
    whole = [each for each in records_by_id(db, ids).values() if each.kind == "summary"]
    in_summary = lessons.of_mentions(
        db, lessons.mentions_in(db, (each.session_id for each in whole))
    )
    for lesson in lessons.named(db, reference) or (in_summary if number == reference else ()):
        for each in lessons.mentions_of(db, lesson) if lesson.kind == "open" else ():
            sources = *each.keys, *each.sources
            yield _Closable(
                lesson.id, lesson.text, each.said, each.session_id, sources, each.closed_by
            )
    for piece in pieces.with_steps(db):
        owners = [str(piece.id), *(number for each in whole if each.session_id == piece.session_id)]
        for step in piece.steps:
            if reference in (step.id, step.id.partition(".")[0], *owners):
                yield _Closable(
                    step.id, step.text, step.text, piece.session_id, (step.source,), step.closed_by
                )
