"""What hooks print. The worker runs this, or else the hook runs it as a child process."""

import gc
import sqlite3
import sys
import time
from contextlib import suppress

import msgspec

from memlog import access, jsonl, problems
from memlog.agents import registry
from memlog.agents.agent import Cue
from memlog.capture import spool
from memlog.capture.consent import is_off_the_record, is_paused
from memlog.capture.gate import open_gate
from memlog.capture.ingest import drain_spool
from memlog.capture.looking import look
from memlog.capture.transcripts import read_transcripts
from memlog.errors import FAILURES, MemlogError
from memlog.events import (
    Event,
    LessonsTold,
    PromptSubmitted,
    SessionExcluded,
    SessionStarted,
    ToolCalled,
)
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.places import branch_of
from memlog.projections import updating
from memlog.projections.registry import TABLES
from memlog.recall.context import shared_file, told
from memlog.recall.context.lines import ToldLine, as_text
from memlog.recall.context.moments import tell
from memlog.recall.context.preview import budget_warning
from memlog.recall.context.situation import Situation
from memlog.recall.records.projects import project_to_tell
from memlog.settings import Settings, load_settings

_STILL_LEFT_OUT = "this session was left out before, so it is not recorded now either."


def answer(home: Home, data: bytes, until: float, *, as_child: bool = False) -> bytes | None:
    """What the agent's client expects, which may be nothing.

    The hook waits `until` this Unix time. After it, all is left to be told, and the result is None.
    """
    try:
        delivery = spool.parse(data)
        agent = registry.named(delivery.agent)
        cue = agent.cue(delivery, jsonl.parse_object(delivery.payload))
    except (ValueError, TypeError, MemlogError):
        cue = None
    if not cue:
        return b""
    settings, notices, lines, session = _settings(home), [], [], cue.event.session
    if cue.moment == "start" or (as_child and cue.moment == "call"):
        is_new = _source(cue) in ("startup", "clear")
        may_wait = delivery.id if is_new and not (as_child or _storing_may_fail(home)) else ""
        notices = _catch_up(home, cue.event, max(until - time.time(), 0) / 4, may_wait)
    with suppress(*FAILURES):  # which `problems` has by now
        lines = _lines(home, settings, cue)
        if cue.moment == "start" and _has_news(home, cue, lines):
            lines = _lines(home, settings, cue)
        if lines and cue.moment != "start" and _is_left_out(home, cue):
            lines = []
    if time.time() > until:
        return None
    told.note(home, session, cue.moment, lines, _source(cue) == "compact", cue.subagent)
    if lessons := tuple(line.lesson for line in lines if line.lesson):
        spool.put(home, spool.TOLD, msgspec.json.encode((session, LessonsTold(lessons))))
    if cue.moment == "start" and cue.event.place:
        notices.append(shared_file.lessons_of(cue.event.place.root).refusal)
    notices = (
        [*notices, *problems.take_notices(home), budget_warning(settings)]
        if cue.moment == "start"
        else []
    )
    notice = " ".join(f"memlog: {each}" for each in notices if each)
    return agent.answer(delivery.event, as_text(lines), notice)


def _lines(home: Home, settings: Settings, cue: Cue) -> list[ToldLine]:
    event, moment = cue.event, cue.moment

    def choose(db: sqlite3.Connection) -> list[ToldLine]:
        project, borrowed = project_to_tell(db, event.place, event.session)
        situation = Situation(
            home=home,
            db=db,
            settings=settings,
            project=project,
            borrowed=borrowed,
            place=event.place,
            branch=branch_of(event.place.path) if event.place else "",
            agent=event.agent,
            session=event.session,
            attended=cue.attended,
            goes_on=_source(cue) in ("compact", "resume"),
            told=() if moment == "start" else told.remembered(home, event.session, cue.subagent),
            prompt=event.body.text if isinstance(event.body, PromptSubmitted) else "",
            call=event.body if isinstance(event.body, ToolCalled) else None,
            hurried=True,
        )
        return tell(moment, situation)

    if moment in ("prompt", "call"):  # which must not wait for a rebuild
        return access.on_snapshot(home, choose)
    return access.read_as_is(home, choose)


def _has_news(home: Home, cue: Cue, lines: list[ToldLine]) -> bool:
    """Git is otherwise asked after the answer, but nothing that a merge has ended must be told."""
    place = cue.event.place
    if not (place and any(line.until_merged for line in lines) and look(home, place.path)):
        return False
    updating.update(home, TABLES)
    return True


def _is_left_out(home: Home, cue: Cue) -> bool:
    if isinstance(cue.event.body, PromptSubmitted) and is_off_the_record(cue.event.body.text):
        return True
    with EventLog(home) as log:
        return any(log.of_type(SessionExcluded, session=cue.event.session))


def _source(cue: Cue) -> str:
    return cue.event.body.source if isinstance(cue.event.body, SessionStarted) else ""


def _storing_may_fail(home: Home) -> bool:
    """It did last time, and only storing something shows whether it still does."""
    return not problems.current(home).keys().isdisjoint((problems.CAPTURE, *TABLES))


def _catch_up(home: Home, event: Event, seconds_a_step: float, may_wait: str) -> list[str]:
    """So that a session which ended a moment ago is known. Returns what the user must be told.

    `may_wait` is a delivery that adds nothing to its own answer.
    """
    notices = []
    deadline = time.monotonic() + seconds_a_step
    with (
        suppress(*FAILURES),
        problems.reported(home, problems.CAPTURE),
        open_gate(home, lock_timeout=seconds_a_step) as gate,
    ):
        if is_paused(gate.log):
            notices.append("recording is paused. `memlog resume` starts it again.")
        if any(path.name != may_wait for path in spool.waiting(home)):
            drain_spool(gate, deadline)
        if isinstance(event.body, SessionStarted):
            left_out = event.session in gate.left_out
            if left_out and not gate.exclusions.cover(event.place):
                notices.append(_STILL_LEFT_OUT)
            if event.place:
                read_transcripts(gate, recent=3, near=event.place.path, deadline=deadline)
    with suppress(*FAILURES):
        deadline = time.monotonic() + seconds_a_step
        updating.update(home, TABLES, patience=seconds_a_step, deadline=deadline)
    if failing := problems.current(home).get(problems.CAPTURE):
        return [f"capture is failing. {failing}"]
    return notices


def _settings(home: Home) -> Settings:
    """Broken settings stop capture, but a session still gets its context."""
    try:
        return load_settings(home)
    except MemlogError:
        return Settings()


if __name__ == "__main__":
    said = answer(Home(), sys.stdin.buffer.read(), float(sys.argv[1]), as_child=True)
    sys.stdout.buffer.write(said or b"")
    gc.freeze()  # the session is waiting, and a last collection at exit would free nothing of use
    sys.exit(said is None)
