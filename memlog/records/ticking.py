"""Ticking a next step off, and taking that back."""

import json
import sqlite3

from memlog import access
from memlog.errors import MemlogError, NotFound
from memlog.events import StepClosed, new_event
from memlog.home import Home
from memlog.projections.rules import same_step
from memlog.projections.store import open_tables
from memlog.projections.summaries import steps
from memlog.projections.tables import amendments
from memlog.records.curating import undo
from memlog.text import one_line


def close_step(home: Home, reference: str) -> str:
    """Returns its text. Each session that names it gets a tick, so any one may be forgotten."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        step = _find(db, reference, "open")
        for each in steps.twins(db, step):
            if each.state == "open":
                tick = StepClosed(inputs=(each.source,), text=each.text)
                gate.record(new_event(tick, session=each.session_id))
    return step.text


def reopen_step(home: Home, reference: str) -> str:
    """Returns its text."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        step = _find(db, reference, "ticked")
        ticks = {
            key
            for each in steps.twins(db, step)
            for _, key, content in amendments.of_session(db, each.session_id, "closed")
            if same_step(json.loads(content)[0], each.text)
        }
        for tick in list(gate.log.events(keys=ticks)):
            undo(gate, tick)
    return step.text


def _find(db: sqlite3.Connection, reference: str, state: str) -> steps.Step:
    """By its own id, or that of its source, its work or its summary where that leaves no doubt."""
    reference = reference.strip().removeprefix("#")
    named = steps.named(db, reference)
    found = [step for step in named if step.state == state]
    if len(found) > 1:
        candidates = "; ".join(f"{step.id} {one_line(step.text, 50)}" for step in found)
        raise MemlogError(f"#{reference} has several steps. Name one: {candidates}")
    if found:
        return found[0]
    if state == "ticked":
        raise NotFound(f"There is no ticked step #{reference}. Only a tick can be taken back.")
    hint = "It is ticked already." if named else "`memlog context` lists them with their ids."
    raise NotFound(f"There is no open step #{reference}. {hint}")
