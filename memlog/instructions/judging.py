"""Keeping, rewording and dismissing an instruction."""

import sqlite3

from msgspec.structs import replace

from memlog import access
from memlog.errors import MemlogError, NotFound
from memlog.events import new_event
from memlog.events.instructions import InstructionJudged, Verdict
from memlog.home import Home
from memlog.projections.instructions.reading import Instruction, instruction_by_id
from memlog.projections.store import open_tables
from memlog.records import curating
from memlog.records.details import find_record, source_events

_LONGEST = 300  # characters, since every session is given it


def keep(home: Home, reference: str) -> Instruction:
    """It comes first from now on, also if it was dismissed or retired."""
    return _judge(home, reference, "kept")


def reword(home: Home, reference: str, text: str) -> Instruction:
    """It is kept, in these words."""
    return _judge(home, reference, "reworded", " ".join(text.split()))


def dismiss(home: Home, reference: str) -> Instruction:
    """No session is given it, however often it is said again."""
    return _judge(home, reference, "dismissed")


def undo(home: Home, reference: str) -> Instruction:
    """Take back the last keeping, rewording or dismissal."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        instruction = _find(db, reference)
        if not instruction.judged_by:
            raise MemlogError(f"There is nothing to undo: #{instruction.id} is as it was learned.")
        curating.undo(gate, next(gate.log.with_keys([instruction.judged_by])))
    return _as_it_is(home, instruction)


def _judge(home: Home, reference: str, verdict: Verdict, text: str = "") -> Instruction:
    if len(text) > _LONGEST:
        raise MemlogError(f"The new wording is too long. Keep it to {_LONGEST} characters.")
    with access.writing(home) as gate, open_tables(home.tables) as db:
        if verdict == "reworded" and not gate.redactor.text(text).strip():
            raise MemlogError("The new wording is empty. Give one, or dismiss the instruction.")
        instruction = _find(db, reference)
        if verdict != "reworded" and instruction.text != instruction.said:
            text = instruction.text  # an earlier rewording holds
        prompt = find_record(db, instruction.prompt_id)
        judged = InstructionJudged(
            inputs=tuple(event.key for event in source_events(db, gate.log, prompt)),
            said=instruction.said,
            verdict=verdict,
            text=text,
        )
        gate.record(new_event(judged, session=prompt.session_id))
    return _as_it_is(home, instruction)


def _as_it_is(home: Home, instruction: Instruction) -> Instruction:
    """One that only the user's word kept on the list is gone from it once that is undone."""
    with open_tables(home.tables) as db:
        return instruction_by_id(db, instruction.id) or replace(instruction, status="retired")


def _find(db: sqlite3.Connection, reference: str) -> Instruction:
    id_ = reference.strip().removeprefix("#")
    if instruction := instruction_by_id(db, id_):
        return instruction
    raise NotFound(f"There is no instruction #{id_}. `memlog instructions --all` lists them.")
