"""What got this project past an error before. A wrong hint costs more than none."""

import json
import sqlite3
from collections import defaultdict

from memlog import clock
from memlog.log.store import EventLog
from memlog.projections import records
from memlog.projections.tables import observations
from memlog.recall.context.lines import ToldLine
from memlog.recall.context.situation import Situation
from memlog.recall.records.framing import inert
from memlog.session.calls.commands import acts
from memlog.session.calls.effects import installed_by
from memlog.session.calls.reading import settles
from memlog.shell import commands_in

_OCCURRENCES = 5
_CALLS_TO_RECOVER = 25
_MAX_FILES = 3
_MAX_CHANGES = 4


def known_fix(situation: Situation, error: str) -> list[ToldLine]:
    """`error` is the signature of that of a command which has just failed."""
    db, project_id, at = situation.db, situation.project_id, clock.now()
    this_turn = situation.session, records.count(db, "prompt", session_id=situation.session)
    earlier = observations.with_error(db, project_id, error, at, _CALLS_TO_RECOVER)
    others = [row for row in earlier if (row["session_id"], row["prompt_number"]) != this_turn]
    for row in others[:_OCCURRENCES]:
        with EventLog(situation.home) as log:
            remedy = _remedy(db, log, row, before=at)
        if remedy:
            when = clock.age(row["at"]).replace("now", "just now")
            opening = f"The same error came {when} (#{row['id']}), and the command passed after:"
            return [ToldLine(opening, (row["id"],), f"fix {row['id']}"), *map(_change, remedy)]
    return []


def _change(row: sqlite3.Row) -> ToldLine:
    how = f": {inert(row['narrative'], 160)}" if row["narrative"] else ""
    return ToldLine(f"- #{row['id']} {inert(row['title'], 160)}{how}", (row["id"],))


def _remedy(
    db: sqlite3.Connection, log: EventLog, failure: sqlite3.Row, before: int
) -> list[sqlite3.Row]:
    """The few changes between a failure and the very next run of its command, if that passed."""
    later = observations.following(db, failure, before, _CALLS_TO_RECOVER).fetchall()
    runs = (row["id"] for row in (failure, *later) if row["action"] == "run")
    calls = observations.calls_of(log, runs)
    scripts = defaultdict(str, {n: str(call.input.get("command", "")) for n, call in calls.items()})
    changes: list[sqlite3.Row] = []
    for row in later:
        is_check = failure["verifies"] and settles(row["verifies"], failure["verifies"])
        if is_check and _runs_again(scripts[row["id"]], scripts[failure["id"]]):
            files = {path for change in changes for path in json.loads(change["files_modified"])}
            few = len(files) <= _MAX_FILES and len(changes) <= _MAX_CHANGES
            # Of commands, only an install is known to be safe to suggest.
            ran = (each for change in changes for each in commands_in(scripts[change["id"]]))
            is_safe = all(installed_by(each) or each.program == "cd" for each in ran)
            return changes if few and is_safe and row["passed"] and row["outcome"] == "ok" else []
        if row["outcome"] == "ok" and (
            row["files_modified"] != "[]" or (row["action"] == "run" and row["type"] != "discovery")
        ):
            changes.append(row)
    return []


def _runs_again(script: str, failed: str) -> bool:
    """With no operand that is new, which might leave out what had failed."""
    return any(
        again.program == first.program and set(again.operands) <= set(first.operands)
        for first in filter(acts, commands_in(failed))
        for again in commands_in(script)
    )
