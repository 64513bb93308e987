"""Asking the model about one part at a time, within the budget, and recording what came of it."""

import os
import random
import sqlite3
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace
from pydantic import ValidationError

from memlog import clock, problems, processes
from memlog.capture.gate import Gate, open_gate
from memlog.capture.visits import first_visit
from memlog.distill import TOPIC, lessons, spending
from memlog.distill.answer import Answer
from memlog.distill.backends.child import Child
from memlog.distill.backends.protocol import (
    MAX_OUTPUT_TOKENS,
    Blocked,
    Completed,
    Question,
    Rejected,
    Result,
    Unavailable,
)
from memlog.distill.parts import Part
from memlog.distill.prompt import INSTRUCTIONS, VERSION, prompt_for, with_rewordings
from memlog.distill.turns import ANSWERED, ASKED_ONCE, GIVEN_UP, paid_keys
from memlog.distill.vetting import vet
from memlog.events import Body, DistillationFailed, Event, LessonsDistilled, TurnDistilled
from memlog.home import Home
from memlog.projections.follower import follow
from memlog.projections.registry import LIGHT, TABLES
from memlog.projections.store import open_tables

TIMEOUT = 120.0
FIRST_BACKOFF = 5.0
_LONGEST_BACKOFF = 900.0
_FIRST_PAID_BACKOFF = 60.0
_LONGEST_PAID_BACKOFF = 24 * 3600.0
_CLAUDE_REQUESTS = 4
_UNPAID = Completed("", 0, 0)

Attempt = Literal["distilled", "failed", "skipped"] | Unavailable | Blocked


class _Ask(NamedTuple):
    instructions: str
    document: str
    read: Callable[[Completed], Body | None]  # the event for an answer, unless that is of no use


class OverBudget(Blocked):
    pass


class Distiller:
    """Several may run at once: each call is made under a lock, on what is true by then."""

    def __init__(self, home: Home, since: int = 0, through: str = "") -> None:
        """`through` names a back end to use whatever COMPRESSOR says."""
        self._through = through
        self._home = home
        self._since = since
        self._child: Child | None = None

    def close(self) -> None:
        if self._child:
            self._child.close()

    def distill(self, part: Part) -> Attempt:
        outcome = None
        while outcome is None:
            with self._home.lock("distiller"), open_gate(self._home) as gate:
                outcome = self._attempt(gate, part)
        return outcome

    def give_up(self, part: Part, reason: str) -> None:
        with open_gate(self._home) as gate:
            _record_failure(gate, part, reason, _UNPAID, final=True)

    def _attempt(self, gate: Gate, part: Part) -> Attempt | None:
        """None after a first bad answer."""
        settings = gate.settings
        if (backend := self._through or settings.compressor) == "rules":
            return Blocked("COMPRESSOR has been set to rules.")
        paid = paid_keys(gate.log, part.session, lessons=part.lessons)
        visit = first_visit(gate.log, gate.exclusions, part.session)
        if not part.may_be_sent(gate, visit) or any(r.key in paid for r in part.records):
            return "skipped"
        budget, most = settings.daily_token_budget, _most_tokens(part, backend)
        if spending.spent_today(gate.log) + most > budget:
            return OverBudget(
                f"the next turn doesn't fit in today's budget of {budget:,} tokens. Raise "
                "DAILY_TOKEN_BUDGET, or wait until tomorrow."
            )
        child = self._ready(backend)  # slow, so before the look at what is forgotten
        for name in TABLES:
            follow(LIGHT[name](self._home), gate.log)
        with open_tables(self._home.tables) as db:
            db.execute("BEGIN")  # one view of all the tables
            if not (
                ask := _for_lessons(db, gate, part)
                if part.lessons
                else _for_turn(db, gate, part, self._since)
            ):
                return "skipped"
        question = Question(
            model=settings.model,
            instructions=ask.instructions,
            document=ask.document,
            structured=not part.lessons,
            timeout=TIMEOUT,
            api_key=settings.api_key.get_secret_value(),
            claude_path=settings.claude_path,
        )
        return _settle(gate, part, ask, child.ask(question), most)

    def _ready(self, compressor: str) -> Child:
        if not (self._child and self._child.is_alive() and self._child.compressor == compressor):
            self.close()
            self._child = Child(self._home, compressor)
        return self._child


def backoff(trouble: Unavailable, failures: int) -> float:
    """Seconds to wait after this many failures in a row."""
    if trouble.may_be_paid:
        return min(_FIRST_PAID_BACKOFF * 4.0 ** min(failures - 1, 20), _LONGEST_PAID_BACKOFF)
    doubled = min(FIRST_BACKOFF * 2.0 ** min(failures - 1, 20), _LONGEST_BACKOFF)
    return max(trouble.retry_after, doubled * random.uniform(0.75, 1))


def _settle(gate: Gate, part: Part, ask: _Ask, result: Result, most: int) -> Attempt | None:
    if isinstance(result, Blocked):
        return result
    if isinstance(result, Unavailable):
        if result.may_be_paid:
            failure = _failure(gate, "no answer", Completed("", most, 0))
            _record(gate, f"{ASKED_ONCE}{os.urandom(8).hex()}/", part, failure)
        return replace(result, reason=gate.redactor.text(result.reason))
    if isinstance(result, Rejected):
        _record_failure(gate, part, "rejected", _UNPAID, final=True)
        problems.report(gate.log.home, TOPIC, gate.redactor.text(result.reason))
        return "failed"
    if not (answer := None if result.flaw else ask.read(result)):
        final = bool(gate.log.known([ASKED_ONCE + part.last_key]))
        _record_failure(gate, part, result.flaw or "not in the form asked for", result, final)
        return "failed" if final else None
    problems.clear(gate.log.home, TOPIC)
    _record(gate, ANSWERED, part, answer)
    return "distilled"


def _most_tokens(part: Part, backend: str) -> int:
    """Claude Code carries a cut-off answer on by itself, each time sending all that came before."""
    requests = _CLAUDE_REQUESTS if backend == "claude" else 1
    return sum(part.tokens + number * MAX_OUTPUT_TOKENS for number in range(1, requests + 1))


def _for_turn(db: sqlite3.Connection, gate: Gate, part: Part, since: int) -> _Ask | None:
    if not (prompt := prompt_for(db, gate, part, since)):
        return None

    def read(result: Completed) -> Body | None:
        try:
            answer = Answer.model_validate_json(result.text)
        except ValidationError:
            return None
        return TurnDistilled(
            inputs=prompt.inputs,
            covers=_covers(part),
            through=part.records[-1].at,
            **vet(answer, prompt, gate.redactor)._asdict(),
            **_cost(gate, result, VERSION),
        )

    return _Ask(INSTRUCTIONS, prompt.document, read)


def _for_lessons(db: sqlite3.Connection, gate: Gate, part: Part) -> _Ask | None:
    said, document = lessons.digest_of(db, gate, part)
    sent = {each.record.id for each in said}
    keys = [key for each in part.records if each.id in sent for key in each.keys]
    inputs = with_rewordings(db, gate, keys)

    def read(result: Completed) -> Body:
        return LessonsDistilled(
            inputs=inputs,
            covers=_covers(part),
            lessons=lessons.vetted(result.text, said),
            **_cost(gate, result, lessons.VERSION),
        )

    return _Ask(lessons.INSTRUCTIONS, document, read) if said else None


def _cost(gate: Gate, result: Completed, version: int) -> dict[str, Any]:
    tokens = {"input_tokens": result.input_tokens, "output_tokens": result.output_tokens}
    return {"model": gate.settings.model, "prompt_version": version, **tokens}


def _record_failure(gate: Gate, part: Part, reason: str, cost: Completed, final: bool) -> None:
    """The first is recorded too, so that its tokens count and no restart grants a third try."""
    failure = _failure(gate, reason, cost, _covers(part) if final else ())
    _record(gate, GIVEN_UP if final else ASKED_ONCE, part, failure)


def _failure(gate: Gate, reason: str, cost: Completed, covers: tuple[str, ...] = ()) -> Body:
    return DistillationFailed(covers=covers, reason=reason, **_cost(gate, cost, VERSION))


def _covers(part: Part) -> tuple[str, ...]:
    return tuple(key for record in part.records for key in record.keys)


def _record(gate: Gate, prefix: str, part: Part, body: Body) -> None:
    gate.record(
        Event(
            key=prefix + part.last_key,
            at=clock.now(),
            agent="memlog",
            session=part.session,
            place=part.place,
            body=body,
        )
    )
    processes.wake(gate.log.home, processes.WORKER)
