"""Asking the model about one part at a time, within the budget, and recording what came of it."""

import os
import random
from typing import Literal

from msgspec.structs import replace
from pydantic import ValidationError

from memlog import clock, problems, processes
from memlog.capture.gate import Gate, open_gate
from memlog.distill import TOPIC, spending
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
from memlog.distill.prompt import INSTRUCTIONS, VERSION, Prompt, prompt_for
from memlog.distill.turns import ANSWERED, ASKED_ONCE, GIVEN_UP, paid_keys
from memlog.distill.vetting import vet
from memlog.events import Body, DistillationFailed, Event, TurnDistilled
from memlog.home import Home
from memlog.projections.follower import follow
from memlog.projections.registry import IN_DATABASE, LIGHT
from memlog.projections.store import open_tables

TIMEOUT = 120.0
FIRST_BACKOFF = 5.0
_LONGEST_BACKOFF = 900.0
_FIRST_PAID_BACKOFF = 60.0
_LONGEST_PAID_BACKOFF = 24 * 3600.0
_UNPAID = Completed("", 0, 0)

Outcome = Literal["distilled", "failed", "skipped"] | Unavailable | Blocked


class OverBudget(Blocked):
    pass


class Distiller:
    """Several may run at once: each call is made under a lock, on what is true by then."""

    def __init__(self, home: Home, since: int = 0) -> None:
        self._home = home
        self._since = since
        self._child: Child | None = None

    def close(self) -> None:
        if self._child:
            self._child.close()

    def distill(self, part: Part) -> Outcome:
        outcome = None
        while outcome is None:
            with self._home.lock("distiller"), open_gate(self._home) as gate:
                outcome = self._attempt(gate, part)
        return outcome

    def give_up(self, part: Part, reason: str) -> None:
        with open_gate(self._home) as gate:
            _record_failure(gate, part, reason, _UNPAID, final=True)

    def _attempt(self, gate: Gate, part: Part) -> Outcome | None:
        """None after a first bad answer."""
        settings = gate.settings
        if settings.compressor == "rules":
            return Blocked("COMPRESSOR has been set to rules.")
        paid = paid_keys(gate.log, part.session)
        if gate.exclusions.cover(part.place) or any(r.key in paid for r in part.records):
            return "skipped"
        budget = settings.daily_token_budget
        if spending.spent_today(gate.log) + part.tokens + MAX_OUTPUT_TOKENS > budget:
            return OverBudget(
                f"the next turn doesn't fit in today's budget of {budget:,} tokens. Raise "
                "DAILY_TOKEN_BUDGET, or wait until tomorrow."
            )
        child = self._ready(settings.compressor)  # slow, so before the look at what is forgotten
        for name in IN_DATABASE:
            follow(LIGHT[name](self._home), gate.log)
        with open_tables(self._home.tables) as db:
            db.execute("BEGIN")  # one view of all the tables
            if not (prompt := prompt_for(db, gate, part, self._since)):
                return "skipped"
        question = Question(
            model=settings.model,
            instructions=INSTRUCTIONS,
            document=prompt.document,
            timeout=TIMEOUT,
            api_key=settings.api_key.get_secret_value(),
            claude_path=settings.claude_path,
        )
        return _settle(gate, part, prompt, child.ask(question))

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


def _settle(gate: Gate, part: Part, prompt: Prompt, result: Result) -> Outcome | None:
    if isinstance(result, Blocked):
        return result
    if isinstance(result, Unavailable):
        if result.may_be_paid:
            most = Completed("", part.tokens, MAX_OUTPUT_TOKENS)
            failure = _failure(gate, "no answer", most)
            _record(gate, f"{ASKED_ONCE}{os.urandom(8).hex()}/", part, failure)
        return replace(result, reason=gate.redactor.text(result.reason))
    if isinstance(result, Rejected):
        _record_failure(gate, part, "rejected", _UNPAID, final=True)
        problems.report(gate.log.home, TOPIC, gate.redactor.text(result.reason))
        return "failed"
    if not (answer := _answer_in(result)):
        final = bool(gate.log.known([ASKED_ONCE + part.last_key]))
        _record_failure(gate, part, result.flaw or "not in the form asked for", result, final)
        return "failed" if final else None
    problems.clear(gate.log.home, TOPIC)
    distilled = TurnDistilled(
        inputs=prompt.inputs,
        covers=_covers(part),
        through=part.records[-1].at,
        **vet(answer, prompt, gate.redactor)._asdict(),
        model=gate.settings.model,
        prompt_version=VERSION,
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
    )
    _record(gate, ANSWERED, part, distilled)
    return "distilled"


def _answer_in(result: Completed) -> Answer | None:
    try:
        return None if result.flaw else Answer.model_validate_json(result.text)
    except ValidationError:
        return None


def _record_failure(gate: Gate, part: Part, reason: str, cost: Completed, final: bool) -> None:
    """The first is recorded too, so that its tokens count and no restart grants a third try."""
    failure = _failure(gate, reason, cost, _covers(part) if final else ())
    _record(gate, GIVEN_UP if final else ASKED_ONCE, part, failure)


def _failure(gate: Gate, reason: str, cost: Completed, covers: tuple[str, ...] = ()) -> Body:
    return DistillationFailed(
        covers=covers,
        reason=reason,
        model=gate.settings.model,
        prompt_version=VERSION,
        input_tokens=cost.input_tokens,
        output_tokens=cost.output_tokens,
    )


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
