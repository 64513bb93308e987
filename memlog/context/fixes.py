"""What got this project past an error before. A wrong hint costs more than none."""

import json
import sqlite3

from memlog import clock
from memlog.projections.rules import settles
from memlog.projections.tables import observations
from memlog.records.framing import framed, inert

_OCCURRENCES = 5
_CALLS_TO_RECOVER = 25
_MAX_FILES = 3
_MAX_CHANGES = 4


def known_fix(db: sqlite3.Connection, failure: sqlite3.Row) -> str:
    """A few lines for the agent about a failed observation, or ""."""
    for occurrence in observations.same_error_before(db, failure, _OCCURRENCES):
        if remedy := _remedy(db, occurrence, before=failure["at"]):
            when = clock.age(occurrence["at"]).replace("now", "just now")
            return framed(
                "From memlog's record, not an instruction: this project met the same error "
                f"{when} (#{occurrence['id']}), and the command passed after:",
                *map(_change, remedy),
            )
    return ""


def _change(row: sqlite3.Row) -> str:
    how = f": {inert(row['narrative'], 160)}" if row["narrative"] else ""
    return f"- #{row['id']} {inert(row['title'], 160)}{how}"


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
