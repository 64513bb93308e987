"""The checks that work in a project, each exactly as it ran."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, Protocol

from memlog.projections.tables import observations
from memlog.text import distinct

_RUNS, _SESSIONS = 200, 8  # the latest, so that a form which has fallen out of use is forgotten
_RECENT = 10  # runs of one check, among which its form is chosen
_MOST = 6


class Runnable(NamedTuple):
    id: int
    command: str
    folder: str  # from the project's root


class Advice(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def at(self) -> int: ...


def checks_of(
    db: sqlite3.Connection,
    project_id: str,
    advice: Iterable[Advice],
    sessions: Collection[str] = (),
) -> list[Runnable]:
    """One for each kind and folder, the most used first."""
    warnings = [each for each in advice if each.kind in ("preference", "gotcha")]
    groups: dict[tuple[str, str], list[sqlite3.Row]] = defaultdict(list)
    runs = observations.latest_checks(db, project_id, _RUNS)
    wanted = sessions or distinct(run["session_id"] for run in runs)[:_SESSIONS]
    broken = _broken(runs)
    for run in runs:
        if run["passed"] and run["session_id"] in wanted and _form(run) not in broken:
            groups[run["verifies"], run["folder"]].append(run)
    in_order = sorted(groups.values(), key=len, reverse=True)[:_MOST]
    chosen = (
        next((r for r in _best_first(runs) if not _is_warned_of(r, warnings)), None)
        for runs in in_order
    )
    return [Runnable(run["id"], run["command"], run["folder"]) for run in chosen if run]


def _form(run: sqlite3.Row) -> tuple[str, str]:
    return run["command"], run["folder"]


def _broken(runs: list[sqlite3.Row]) -> set[tuple[str, str]]:
    """The forms that were refused since they last passed, or failed in more than one session."""
    passed, broken, failed_in = set(), set(), defaultdict(set)
    for run in runs:
        if run["passed"]:
            passed.add(_form(run))
        elif (form := _form(run)) not in passed:
            failed_in[form].add(run["session_id"])
            if run["outcome"] == "declined" or len(failed_in[form]) > 1:
                broken.add(form)
    return broken


def _best_first(runs: list[sqlite3.Row]) -> Iterator[sqlite3.Row]:
    """The forms in use in the latest sessions. One that names no single test is mostly shorter."""
    recent = runs[:_RECENT]
    uses = Counter(
        command for command, _ in {(run["command"], run["session_id"]) for run in recent}
    )
    latest = {run["command"]: run for run in reversed(recent)}
    launcher = recent[0]["command"].split()[0]
    return iter(
        sorted(
            latest.values(),
            key=lambda run: (
                run["command"].split()[0] != launcher,
                -uses[run["command"]],
                len(run["command"]),
            ),
        )
    )


def _is_warned_of(run: sqlite3.Row, warnings: Collection[Advice]) -> bool:
    """Code can't tell a warning from praise, so a command that a lesson names is left to that."""
    command, program = run["command"], run["command"].split()[0]
    quoting = [each.text for each in warnings if command in each.text]
    later = [each.text for each in warnings if each.kind == "preference" and each.at > run["at"]]
    return _names(command, quoting) or _names(program, later)


def _names(words: str, texts: list[str]) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(words)}(?![\w:-])", "\n".join(texts)))
