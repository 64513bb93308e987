"""Opting in to the distiller, and running it by hand over what the worker leaves alone."""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain

from msgspec import Struct

from memlog import access, clock, processes, workers
from memlog.capture.gate import Gate, open_gate
from memlog.capture.visits import first_visit
from memlog.distill import agenda, lessons, spending
from memlog.distill.backends.protocol import Blocked, Unavailable
from memlog.distill.distiller import Attempt, Distiller, backoff
from memlog.distill.parts import Part, parts_of
from memlog.distill.turns import unpaid_turns
from memlog.errors import MemlogError
from memlog.events import LessonsDistilled
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections import updating
from memlog.projections.tables import pieces, projects
from memlog.recall.records.projects import require_project
from memlog.settings import Settings, load_settings, save_settings
from memlog.text import distinct

_TRIES = 3
_LONGEST_WAIT = 120.0  # seconds that somebody at a terminal is kept waiting


class Estimate(Struct):
    sessions: int = 0
    turns: int = 0
    calls: int = 0
    tokens: int = 0
    left_today: int = 0  # of the budget


class CallCounts(Struct):
    """Counted in calls."""

    distilled: int = 0
    failed: int = 0
    left: int = 0  # for another run
    tokens: int = 0
    stopped: str = ""  # why any are left


def choose_compressor(home: Home, compressor: str, api_key: str = "") -> None:
    before = load_settings(home).compressor
    save_settings(home, {"COMPRESSOR": compressor} | ({"API_KEY": api_key} if api_key else {}))
    if compressor == before:
        return
    # A worker is given a key from the environment only if it starts after the user has opted in.
    was_running = processes.stop(home, processes.WORKER)
    if before == "rules":
        agenda.discard(home)
    if was_running:
        workers.start_worker(home)


def backend_for_lessons(settings: Settings) -> str:
    """The distiller's if that is on, or else the user's Claude Code, or else their key."""
    if settings.compressor != "rules":
        return settings.compressor
    if shutil.which(os.path.expanduser(settings.claude_path)):
        return "claude"
    if settings.api_key or os.environ.get("ANTHROPIC_API_KEY"):
        return "api"
    raise MemlogError("It needs a model. Install Claude Code and log in, or set ANTHROPIC_API_KEY.")


def plan(
    home: Home, project: str | None, folder: str, since: int = 0, *, for_lessons: bool = False
) -> tuple[list[Part], Estimate]:
    """Oldest first, so that a later turn can reverse what an earlier one decided.

    For lessons, the latest first, since they are worth most and the budget may not reach all.
    """

    def read(db: sqlite3.Connection) -> tuple[list[Part], Estimate]:
        with open_gate(home) as gate:
            wanted = require_project(db, project, folder).id if project or folder else ""
            work = pieces.during(db, wanted, since, clock.LATEST)
            due = [
                parts
                for session in distinct(piece.session_id for piece in work)
                for parts in _due(db, gate, session, since, for_lessons=for_lessons)
                if wanted in ("", projects.project_at(db, parts[0].place)[0])
            ]
            left = _left_today(gate)
        parts = sorted(chain(*due), key=lambda part: part.records[0], reverse=for_lessons)
        involved, tokens = len({part.session for part in parts}), sum(p.tokens for p in parts)
        return parts, Estimate(involved, 0 if for_lessons else len(due), len(parts), tokens, left)

    return access.read(home, read)


def _due(
    db: sqlite3.Connection, gate: Gate, session: str, since: int, *, for_lessons: bool
) -> Iterator[list[Part]]:
    """The parts of each turn, or each part alone if it is for lessons, since that spans turns."""
    visit = first_visit(gate.log, gate.exclusions, session)
    if for_lessons:
        groups = [[part] for part in lessons.parts_of(db, gate, session, since, visit)]
    else:
        turns = (turn for turn in unpaid_turns(db, gate.log, session) if turn.ended_at >= since)
        groups = [list(parts_of(db, gate, session, turn)) for turn in turns]
    return filter(None, ([p for p in parts if p.may_be_sent(gate, visit)] for parts in groups))


def estimate_lessons(home: Home) -> Estimate:
    """Of all projects, from sizes alone, since an import ends with it and must not wait."""
    with open_gate(home) as gate:
        answered = {row.session for row in gate.log.outlines(kinds=[LessonsDistilled])}
        sizes = access.read_as_is(home, lambda db: lessons.rough_sizes(db, answered))
        left = _left_today(gate)
    return Estimate(len(sizes), 0, len(sizes), sum(sizes), left)


def distill(
    home: Home,
    parts: Sequence[Part],
    progress: Callable[[int, int], None] = lambda *_: None,
    through: str = "",
) -> CallCounts:
    """Each answer is stored as it comes, so stopping at any point loses none."""
    counts, before, was_down = CallCounts(left=len(parts)), _spent(home), False
    with closing(Distiller(home, through=through)) as distiller:
        for done, part in enumerate(parts):
            progress(done, len(parts))
            outcome = _patiently(distiller, part)
            if isinstance(outcome, str):
                counts.distilled += outcome == "distilled"
                counts.failed += outcome == "failed"
                counts.left -= 1
            elif isinstance(outcome, Blocked):
                counts.stopped = outcome.reason
                break
            else:
                counts.stopped = f"{outcome.reason}. Run this again later."
                if was_down or outcome.throttled or outcome.retry_after:  # not this turn's fault
                    break
            was_down = isinstance(outcome, Unavailable)
    counts.tokens = _spent(home) - before
    updating.update(home)
    return counts


def _patiently(distiller: Distiller, part: Part) -> Attempt:
    for failures in range(1, _TRIES):
        outcome = distiller.distill(part)
        if not isinstance(outcome, Unavailable) or outcome.may_be_paid:
            return outcome
        if outcome.retry_after > _LONGEST_WAIT:
            return outcome
        time.sleep(backoff(outcome, failures))
    return distiller.distill(part)


def _left_today(gate: Gate) -> int:
    return max(0, gate.settings.daily_token_budget - spending.spent_today(gate.log))


def _spent(home: Home) -> int:
    with EventLog(home) as log:
        return spending.spent(log).tokens
