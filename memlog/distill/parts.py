"""What one call to the model is about: a turn, or a part of a long one."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from memlog.capture.gate import Gate
from memlog.distill.entries import entries_of
from memlog.distill.turns import FOR_LESSONS, Payable, Unpaid
from memlog.events import Place
from memlog.projections.records import records_by_id
from memlog.projections.tables import pieces
from memlog.text import estimate_tokens

PART_TOKENS = 6000
_OVERFLOW = 2500  # for messages, which stay with the calls before them
_OVERHEAD = 2000  # a guess at the instructions, the background and the answer


class Part(NamedTuple):
    session: str
    place: Place | None
    records: tuple[Payable, ...]
    tokens: int  # about what the call costs, in and out
    lessons: bool = False  # it is asked for those alone

    @property
    def last_key(self) -> str:
        return (FOR_LESSONS if self.lessons else "") + self.records[-1].key

    def may_be_sent(self, gate: Gate, first_visit: int) -> bool:
        """From its first visit to an excluded folder on, a session may repeat what it found."""
        return self.records[-1].at < first_visit and not gate.exclusions.cover(self.place)


def parts_of(db: sqlite3.Connection, gate: Gate, session: str, turn: Unpaid) -> Iterator[Part]:
    visible = records_by_id(db, (record.id for record in turn.records)).values()
    place = next((pieces.turn(db, each.turn_id).place for each in visible if each.turn_id), None)
    records: list[Payable] = []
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
