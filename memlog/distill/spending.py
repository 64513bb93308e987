"""What this home has paid for. The log is the ledger, so a restart or a replay forgets nothing."""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from memlog import clock
from memlog.events import DistillationFailed, TurnDistilled
from memlog.log.store import EventLog


class Spending(NamedTuple):
    tokens: int
    answered: int
    failed: int  # given up on; a first bad answer covers nothing


def spent(log: EventLog, since: int = 0) -> Spending:
    sql = """SELECT total(json_extract(payload, '$.input_tokens')
                          + json_extract(payload, '$.output_tokens')),
                    total(type = ?1),
                    total(type = ?2 AND json_array_length(payload, '$.covers') > 0)
             FROM events WHERE type IN (?1, ?2) AND at >= ?3 AND origin = ?4"""
    (sums,) = log.query(sql, TurnDistilled.tag(), DistillationFailed.tag(), since, log.origin)
    return Spending(*map(int, sums))


def spent_today(log: EventLog) -> int:
    return spent(log, midnight()).tokens


def midnight(days_ahead: int = 0) -> int:
    """The start of a day where the user is."""
    day = clock.to_datetime(clock.now()).astimezone().date() + timedelta(days_ahead)
    return int(datetime.combine(day, time()).timestamp()) * clock.SECOND
