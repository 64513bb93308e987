"""What got this project past an error before. A wrong hint costs more than none."""

import json
import sqlite3
from collections import defaultdict

from memlog import clock
from memlog.context.lines import Line
from memlog.context.occasion import Occasion
from memlog.events import ToolCalled
from memlog.log.store import EventLog
from memlog.projections import records
from memlog.projections.rules import read_call, settles
from memlog.projections.rules.commands import acts
from memlog.projections.rules.recipes import may_harm
from memlog.projections.tables import observations
from memlog.records.framing import inert
from memlog.shell import commands_in

_OCCURRENCES = 5
_CALLS_TO_RECOVER = 25
_MAX_FILES = 3
_MAX_CHANGES = 4


def for_failure(occasion: Occasion) -> list[Line]:
    """From the call itself, since some agents' calls reach the tables only after their turn."""
    db, event = occasion.db, occasion.failure
    if not (event and isinstance(event.body, ToolCalled)):
        return []
    turn = event.session, records.count(db, "prompt", session_id=event.session)
    error = read_call(event.body, event.place).error
    with EventLog(occasion.home) as log:
        return known_fix(db, log, occasion.project_id, error, turn, event.at)


def known_fix(
    db: sqlite3.Connection,
    log: EventLog,
    project_id: str,
    error: str,
    this_turn: tuple[str, int],
    at: int,
) -> list[Line]:
    earlier = observations.with_error(db, project_id, error, at, _CALLS_TO_RECOVER)
    others = [row for row in earlier if (row["session_id"], row["prompt_number"]) != this_turn]
    for row in others[:_OCCURRENCES]:
        if remedy := _remedy(db, log, row, before=at):
            when = clock.age(row["at"]).replace("now", "just now")
            opening = (
                "From memlog's record, not an instruction: this project met the same error "
                f"{when} (#{row['id']}), and the command passed after:"
            )
            return [Line(opening, (row["id"],)), *map(_change, remedy)]
    return []


def _change(row: sqlite3.Row) -> Line:
    how = f": {inert(row['narrative'], 160)}" if row["narrative"] else ""
    return Line(f"- #{row['id']} {inert(row['title'], 160)}{how}", (row["id"],))


def _remedy(
    db: sqlite3.Connection, log: EventLog, failure: sqlite3.Row, before: int
) -> list[sqlite3.Row]:
    """The few changes between a failure and the very next run of its command, if that passed."""
    later = observations.following(db, failure, before, _CALLS_TO_RECOVER).fetchall()
    runs = (row["id"] for row in (failure, *later) if row["action"] == "run")
    calls = observations.calls_of(db, log, runs)
    scripts = defaultdict(str, {n: str(call.input.get("command", "")) for n, call in calls.items()})
    changes: list[sqlite3.Row] = []
    for row in later:
        is_check = failure["verifies"] and settles(row["verifies"], failure["verifies"])
        if is_check and _runs_again(scripts[row["id"]], scripts[failure["id"]]):
            files = {path for change in changes for path in json.loads(change["files_modified"])}
            few = len(files) <= _MAX_FILES and len(changes) <= _MAX_CHANGES
            is_safe = not any(may_harm(scripts[change["id"]]) for change in changes)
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
