"""`commands`: how each session's test, build and other commands fared, and which to offer."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from memlog.database import IN_LIST, as_list
from memlog.log.store import EventLog
from memlog.projections import store
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.recipes import Recipe, recipes_in
from memlog.projections.rules.runners import read_test_run
from memlog.projections.tables import observations, sessions

TABLES: tuple[str, ...] = ("commands",)
SCHEMA = """
DROP TABLE IF EXISTS commands;
CREATE TABLE commands (
    session_id TEXT, text TEXT, folder TEXT, kind TEXT, task TEXT, project_id TEXT,
    id INTEGER, at INTEGER,
    works INTEGER,  -- false if it last failed where another form of it then worked
    PRIMARY KEY (session_id, text, folder)
) WITHOUT ROWID;
CREATE INDEX commands_by_project ON commands (project_id, at)
"""

_CALLS = 200  # of a session, the latest commands and edits
_RECENT = 400  # rows, so that what a project no longer uses drops out
_USUAL_FORMS = 3
_NOT_INSTALLED = regex(r"command not found|: not found|No module named|is not recognized as")
_NAMES_A_PACKAGE = regex(r"(?:pnpm (?:--filter|-F)|yarn workspace)[ =]['\"]?[@\w][^&]*$")
_RARE = 12  # a task that is so many times rarer than the commonest of its kind was an exception

_Use = dict[str, Any]  # a row


class Known(NamedTuple):
    id: int  # of a call in which it worked
    kind: str
    text: str
    folder: str


def write(db: sqlite3.Connection, log: EventLog, session_id: str) -> None:
    db.execute("DELETE FROM commands WHERE session_id = ?", (session_id,))
    rows = observations.runs_and_edits(db, session_id, _CALLS)
    calls = observations.calls_of(db, log, [row["id"] for row in rows if row["verifies"]])
    place = sessions.place_of(db, session_id)
    failed: dict[Recipe, str] = {}  # with their output, since the last edit, which might mend them

    def note(recipe: Recipe, row: sqlite3.Row, works: bool) -> None:
        fields = {name: getattr(recipe, name) for name in ("text", "folder", "kind", "task")}
        source = {name: row[name] for name in ("session_id", "project_id", "id", "at")}
        store.put(db, "commands", fields | source | {"works": works})

    for row in rows:
        if row["action"] == "edit":
            failed.clear()
        elif (call := calls.get(row["id"])) and not row["corrected"]:
            recipes = list(recipes_in(str(call.input.get("command", "")), place, call.cwd))
            if call.outcome == "ok" and row["passed"]:
                for recipe in recipes:
                    for other, output in failed.items():
                        if _takes_over(recipe, other, output):
                            note(other, row, works=False)
                    note(recipe, row, works=True)
            elif call.outcome in ("ok", "failed") and len(recipes) == 1:
                failed[recipes[0]] = call.output


def _takes_over(worked: Recipe, failed: Recipe, output: str) -> bool:
    """Whether the form itself was at fault, and not the tests that the other form left out."""
    if worked.kind != failed.kind:
        return False
    if (worked.launch, worked.folder) == (failed.launch, failed.folder):
        return worked.operands == failed.operands and not read_test_run(output).failed
    return worked.operands == failed.operands or bool(_NOT_INSTALLED.search(output))


def known_commands(
    db: sqlite3.Connection, project_id: str, among: Collection[str] | None = None
) -> list[Known]:
    """One for each task, from all sessions or from some. The most used of each kind lead."""
    within, values = ("true", ()) if among is None else (f"session_id {IN_LIST}", (as_list(among),))
    sql = f"SELECT * FROM commands WHERE project_id = ? AND {within} ORDER BY at DESC, text LIMIT ?"
    forms = defaultdict(list)
    for row in _from_workspaces([*map(dict, db.execute(sql, (project_id, *values, _RECENT)))]):
        forms[row["text"], row["folder"]].append(row)
    tasks = defaultdict(list)
    for uses in forms.values():
        if uses[0]["works"]:
            tasks[uses[0]["task"], uses[0]["folder"]].append(uses)
    used = Counter[Known]()
    for task in tasks.values():
        used[_plainest(task)] = len({use["session_id"] for uses in task for use in uses})
    leading = {command.kind: command for command, _ in reversed(used.most_common())}
    usual = (c for c, count in used.most_common() if count * _RARE > used[leading[c.kind]])
    return sorted(usual, key=lambda command: command != leading[command.kind])


def _from_workspaces(rows: list[_Use]) -> list[_Use]:
    """A command that names its package runs alike anywhere in its workspace, so it is given for the
    highest folder in which such a command has worked.
    """
    anywhere = [row for row in rows if row["works"] and _NAMES_A_PACKAGE.match(row["text"])]
    tops = sorted({PurePosixPath(row["folder"]) for row in anywhere}, key=lambda top: top.parts)
    for row in anywhere:
        row["folder"] = str(next(filter(PurePosixPath(row["folder"]).is_relative_to, tops)))
    return rows


def _plainest(forms: list[list[_Use]]) -> Known:
    """Of the usual forms, the one that is least tied to one occasion."""
    usual = sorted(forms, key=lambda uses: (-len(uses), len(uses[0]["text"])))[:_USUAL_FORMS]
    row = min((uses[0] for uses in usual), key=lambda row: len(row["text"]))
    return Known._make(row[name] for name in Known._fields)
