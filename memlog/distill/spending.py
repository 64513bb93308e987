"""What this home has paid for. The log is the ledger, so a restart or a replay forgets nothing."""

from datetime import timedelta
from typing import NamedTuple

from memlog import clock
from memlog.events import DistillationFailed, LessonsDistilled, TurnDistilled
from memlog.log.rows import to_event
from memlog.log.store import EventLog

_PAID = (TurnDistilled, LessonsDistilled, DistillationFailed)


class Spending(NamedTuple):
    tokens: int
    answered: int
    failed: int  # given up on; a first bad answer covers nothing


def spent(log: EventLog, since: int = 0) -> Spending:
    rows = list(log.rows(kinds=_PAID, since=since, origin=log.origin))
    bodies = (event.body for event in map(to_event, rows) if event)  # a purged one has none
    paid = [body for body in bodies if isinstance(body, _PAID)]
    return Spending(
        tokens=sum(body.input_tokens + body.output_tokens for body in paid),
        answered=sum(row.type == TurnDistilled.tag() for row in rows),
        failed=sum(isinstance(body, DistillationFailed) and bool(body.covers) for body in paid),
    )


def spent_today(log: EventLog) -> int:
    return spent(log, midnight()).tokens


def midnight(days_ahead: int = 0) -> int:
    """The start of a day where the user is."""
    day = clock.local_date(clock.now()) + timedelta(days_ahead)
    return clock.span_of(day, day)[0]
