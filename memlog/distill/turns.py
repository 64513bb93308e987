"""A session's finished turns, as far as nobody has paid for them."""

import json
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from memlog import clock
from memlog.events import DistillationFailed, LessonsDistilled, TurnDistilled
from memlog.log.copies import HOOK_KEY
from memlog.log.store import EventLog
from memlog.projections.tables import messages, sessions

# An answer's key is one of these and the key of the last event that it covers.
ANSWERED = "memlog:distilled:"
ASKED_ONCE = "memlog:misanswered:"
GIVEN_UP = "memlog:undistilled:"
FOR_LESSONS = "lessons:"  # between the two, where only lessons were asked for

_ABANDONED = clock.HOUR  # a killed client never says that its session has ended
_FEW_CALLS = 3
_FEW_CHARACTERS = 200


class Payable(NamedTuple):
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


class Unpaid(NamedTuple):
    records: list[Payable]
    is_live: bool  # hooks saw it, in this home
    ended_at: int


def unpaid_turns(db: sqlite3.Connection, log: EventLog, session: str) -> Iterator[Unpaid]:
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
            yield Unpaid(rest, bool(hooked_at), max(hooked_at, turn[-1].at))


def paid_keys(log: EventLog, session: str, *, lessons: bool = False) -> set[str]:
    """Forgotten answers count too. A purged one is blank, but its key still says where it ended."""
    paid: set[str] = set()
    for row in log.rows(
        kinds=[TurnDistilled, LessonsDistilled, DistillationFailed], sessions=[session]
    ):
        last = row.key.split(":", 2)[-1]
        if last.startswith(FOR_LESSONS) == lessons and not row.key.startswith(ASKED_ONCE):
            paid.update(
                json.loads(row.payload or "{}").get("covers") or [last.removeprefix(FOR_LESSONS)]
            )
    return paid


def _records(db: sqlite3.Connection, log: EventLog, session: str) -> list[Payable]:
    outlines = messages.outlines_of(db, session)
    copies = {
        row.seq: row
        for row in log.outlines(seqs=[s for each in outlines for s in json.loads(each["seqs"])])
    }

    def outline(each: sqlite3.Row) -> Payable:
        own = [copies[seq] for seq in json.loads(each["seqs"]) if seq in copies]
        hooked = [row for row in own if HOOK_KEY in row.key]
        return Payable(
            **{name: each[name] for name in ("at", "key", "id", "kind")},
            ends_turn=each["kind"] == "reply" and bool(hooked),
            weighty=bool(each["weighty"]),
            characters=each["characters"],
            keys=tuple(row.key for row in own) or (each["key"],),
            turn=max((row.turn for row in own), default=""),
            hooked_at=max((row.at for row in hooked if row.origin == log.origin), default=0),
        )

    return list(map(outline, outlines))


def _forgotten(log: EventLog, keys: set[str]) -> list[Payable]:
    """Stand-ins for what was paid for and is gone, so that the rest of its turn stays paid."""
    return [Payable(row.at, row.key, keys=(row.key,)) for row in log.outlines(keys=keys)]


def is_over(db: sqlite3.Connection, session: str) -> bool:
    row = sessions.by_id(db, session)
    return not row or row["status"] == "completed" or row["last_at"] < clock.now() - _ABANDONED


def _finished(records: list[Payable], session_is_over: bool) -> Iterator[list[Payable]]:
    """An interrupted turn has no closing reply: the next prompt ends it, unless typed mid-turn."""
    turn: list[Payable] = []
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


def _is_trivial(records: list[Payable]) -> bool:
    kinds = {record.kind for record in records}
    if kinds == {"prompt"} or (kinds == {"reply"} and not records[-1].ends_turn):
        return True  # interrupted at once, or a straggler from the turn before
    return (
        not any(record.weighty for record in records)
        and sum(record.kind == "call" for record in records) < _FEW_CALLS
        and sum(record.characters for record in records) < _FEW_CHARACTERS
    )
