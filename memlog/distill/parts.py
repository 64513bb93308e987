"""What one call to the model is about: a turn, or a part of a long one."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from memlog.capture.gate import Gate
from memlog.distill.entries import entries_of
from memlog.distill.turns import FOR_LESSONS, Outline, Unpaid
from memlog.events import Place
from memlog.projections.tables import sessions
from memlog.text import estimate_tokens

PART_TOKENS = 6000
_OVERFLOW = 2500  # for messages, which stay with the calls before them
_OVERHEAD = 2000  # a guess at the instructions, the background and the answer


class Part(NamedTuple):
    session: str
    place: Place | None
    records: tuple[Outline, ...]
    tokens: int  # about what the call costs, in and out
    lessons: bool = False  # it is asked for those alone

    @property
    def last_key(self) -> str:
        return (FOR_LESSONS if self.lessons else "") + self.records[-1].key


def parts_of(db: sqlite3.Connection, gate: Gate, session: str, turn: Unpaid) -> Iterator[Part]:
    """None if the project has been excluded since it was recorded."""
    place = sessions.place_of(db, session)
    if gate.exclusions.cover(place):
        return
    records: list[Outline] = []
    tokens = 0
    for record, shown in entries_of(db, gate, turn.records):
        size = estimate_tokens(msgspec.json.encode(shown).decode())
        if records and tokens + size > PART_TOKENS + (0 if record.kind == "call" else _OVERFLOW):
            yield Part(session, place, tuple(records), tokens + _OVERHEAD)
            records, tokens = [], 0
        records.append(record)
        tokens += size
    if records:
        yield Part(session, place, tuple(records), tokens + _OVERHEAD)
