"""What got this project past an error before. A wrong hint costs more than none."""

import json
import sqlite3

from memlog import clock
from memlog.context.lines import Line
from memlog.context.occasion import Occasion
from memlog.events import ToolCalled
from memlog.projections import records
from memlog.projections.rules import read_call, settles
from memlog.projections.tables import observations
from memlog.records.framing import inert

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
    return known_fix(
        db, occasion.project_id, read_call(event.body, event.place).error, turn, event.at
    )


def known_fix(
    db: sqlite3.Connection, project_id: str, error: str, this_turn: tuple[str, int], at: int
) -> list[Line]:
    earlier = observations.with_error(db, project_id, error, at, _CALLS_TO_RECOVER)
    others = [row for row in earlier if (row["session_id"], row["prompt_number"]) != this_turn]
    for row in others[:_OCCURRENCES]:
        if remedy := _remedy(db, row, before=at):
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


def _remedy(db: sqlite3.Connection, failure: sqlite3.Row, before: int) -> list[sqlite3.Row]:
    """The few changes between a failure and the very next run of its check, if that passed."""
    changes: list[sqlite3.Row] = []
    for row in observations.following(db, failure, before, _CALLS_TO_RECOVER):
        if failure["verifies"] and settles(row["verifies"], failure["verifies"]):
            files = {path for change in changes for path in json.loads(change["files_modified"])}
            few = len(files) <= _MAX_FILES and len(changes) <= _MAX_CHANGES
            return changes if few and row["passed"] and row["outcome"] == "ok" else []
        if row["outcome"] == "ok" and (
            row["files_modified"] != "[]" or (row["action"] == "run" and row["type"] != "discovery")
        ):
            changes.append(row)
    return []
