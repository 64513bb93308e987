"""A session's finished turns, as far as nobody has paid for them."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memlog import clock
from memlog.events import DistillationFailed, TurnDistilled
from memlog.log.store import EventLog
from memlog.projections.tables import messages, sessions
from memlog.projections.tables.turns import outline_of

# An answer's key is one of these and the key of the last event that it covers.
ANSWERED = "memlog:distilled:"
ASKED_ONCE = "memlog:misanswered:"
GIVEN_UP = "memlog:undistilled:"

_ABANDONED = clock.HOUR  # a killed client never says that its session has ended
_FEW_CALLS = 3
_FEW_CHARACTERS = 200


class Record(NamedTuple):
    """A prompt, a reply or a call, without its text."""

    at: int
    key: str
    id: int = 0
    kind: str = ""
    ends_turn: bool = True
    weighty: bool = False
    characters: int = 0  # of a message
    keys: tuple[str, ...] = ()  # of every source's copy
    turn: str = ""
    hooked_at: int = 0  # when a hook in this home saw the message, if one did


class Turn(NamedTuple):
    records: list[Record]
    is_live: bool  # hooks saw it, in this home
    ended_at: int


def unpaid_turns(db: sqlite3.Connection, log: EventLog, session: str) -> Iterator[Turn]:
    """Oldest first, without the trivial ones. Of a turn that is partly paid for, the rest."""
    paid = paid_keys(log, session)
    records = _records(db, log, session)
    records += _forgotten(log, paid.difference(*(record.keys for record in records)))
    for turn in _finished(sorted(records), is_over(db, session)):
        done = max((n for n, r in enumerate(turn, 1) if not paid.isdisjoint(r.keys)), default=0)
        rest = turn[done:]
        # What the transcript adds late to a turn is text. Only more calls are worth paying for.
        if any(record.kind == "call" for record in rest) if done else not _is_trivial(rest):
            hooked_at = max(record.hooked_at for record in turn)
            yield Turn(rest, bool(hooked_at), max(hooked_at, turn[-1].at))


def paid_keys(log: EventLog, session: str) -> set[str]:
    """Forgotten answers count too. A purged one is blank, but its key still says where it ended."""
    return {
        key
        for row in log.rows(kinds=[TurnDistilled, DistillationFailed], sessions=[session])
        if not row.key.startswith(ASKED_ONCE)
        for key in json.loads(row.payload or "{}").get("covers") or [row.key.split(":", 2)[-1]]
    }


def _records(db: sqlite3.Connection, log: EventLog, session: str) -> list[Record]:
    copies = defaultdict(list)
    for copy in messages.copies_in(db, session):
        copies[copy.record].append(copy)
    keys = (copy.key for group in copies.values() for copy in group)
    events = {row.key: row for row in log.outlines(keys=keys)}

    def completed(record: Record) -> Record:
        group = copies.get(record.id, ())
        hooked = [events[copy.key] for copy in group if copy.via == "hook"]
        return record._replace(
            keys=tuple(copy.key for copy in group) or (record.key,),
            turn=max((events[copy.key].turn for copy in group), default=""),
            hooked_at=max((e.at for e in hooked if e.origin == log.origin), default=0),
        )

    return [completed(Record(*row)) for row in outline_of(db, session)]


def _forgotten(log: EventLog, keys: set[str]) -> list[Record]:
    """Stand-ins for what was paid for and is gone, so that the rest of its turn stays paid."""
    return [Record(row.at, row.key, keys=(row.key,)) for row in log.outlines(keys=keys)]


def is_over(db: sqlite3.Connection, session: str) -> bool:
    row = sessions.by_id(db, session)
    return not row or row["status"] == "completed" or row["last_at"] < clock.now() - _ABANDONED


def _finished(records: list[Record], session_is_over: bool) -> Iterator[list[Record]]:
    """An interrupted turn has no closing reply: the next prompt ends it, unless typed mid-turn."""
    turn: list[Record] = []
    for record in records:
        opens = record.kind == "prompt" and not (
            record.turn and any(record.turn == other.turn for other in turn)
        )
        if turn and opens:
            yield turn
            turn = []
        turn.append(record)
        if record.ends_turn:
            yield turn
            turn = []
    if turn and session_is_over:
        yield turn


def _is_trivial(records: list[Record]) -> bool:
    kinds = {record.kind for record in records}
    if kinds == {"prompt"} or (kinds == {"reply"} and not records[-1].ends_turn):
        return True  # interrupted at once, or a straggler from the turn before
    return (
        not any(record.weighty for record in records)
        and sum(record.kind == "call" for record in records) < _FEW_CALLS
        and sum(record.characters for record in records) < _FEW_CHARACTERS
    )
