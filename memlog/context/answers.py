"""What hooks print. The worker runs this, or else the hook runs it as a child process."""

import gc
import json
import sys
import time
from contextlib import suppress

from memlog import jsonl, problems
from memlog.capture import spool
from memlog.capture.consent import Consent, excludes_place, is_paused
from memlog.capture.gate import open_gate
from memlog.capture.ingest import drain_spool, read_delivery
from memlog.capture.transcripts import read_transcripts
from memlog.context.fixes import known_fix
from memlog.context.start import context_for
from memlog.errors import FAILURES, MemlogError
from memlog.events import Event, SessionStarted, ToolCalled
from memlog.home import Home
from memlog.projections import updating
from memlog.projections.store import open_tables
from memlog.projections.tables import observations
from memlog.records.projects import project_of
from memlog.settings import Settings, load_settings

_INGEST_SECONDS = 0.3
_PROJECT_SECONDS = 0.4
_STILL_LEFT_OUT = "this session was left out before, so it is not recorded now either."


def answer(home: Home, data: bytes) -> bytes:
    """A JSON object for the agent's client, or nothing."""
    try:
        delivery = spool.parse(data)
        (event,), _ = read_delivery(delivery)
    except (ValueError, TypeError):
        return b""
    output: jsonl.Json = {}
    notices = _catch_up(home, event)
    text = ""
    with suppress(*FAILURES):  # which `problems` has by now
        text = updating.with_repair(home, lambda: _text(home, event))
    if text:
        output["hookSpecificOutput"] = {"hookEventName": delivery.event, "additionalContext": text}
    if isinstance(event.body, SessionStarted) and (
        notices := notices + problems.take_notices(home)
    ):
        output["systemMessage"] = " ".join(f"memlog: {notice}" for notice in notices)
    return json.dumps(output).encode() if output else b""


def _catch_up(home: Home, event: Event) -> list[str]:
    """So that a session which ended a moment ago is known. Returns what the user must be told."""
    notices = []
    deadline = time.monotonic() + _INGEST_SECONDS
    with (
        suppress(*FAILURES),
        problems.reported(home, problems.CAPTURE),
        open_gate(home, lock_timeout=_INGEST_SECONDS) as gate,
    ):
        if is_paused(gate.log):
            notices.append("recording is paused. `memlog resume` starts it again.")
        drain_spool(gate, deadline)
        if isinstance(event.body, SessionStarted):
            left_out = Consent(gate.log, gate.settings).excludes_session(event.session)
            if left_out and not excludes_place(gate.settings, event.place):
                notices.append(_STILL_LEFT_OUT)
            if event.place:
                read_transcripts(gate, recent=3, near=event.place.path, deadline=deadline)
    with suppress(*FAILURES):
        deadline = time.monotonic() + _PROJECT_SECONDS
        updating.update(home, ("tables", "summaries"), patience=_PROJECT_SECONDS, deadline=deadline)
    if failing := problems.current(home).get(problems.CAPTURE):
        return [f"capture is failing. {failing}"]
    return notices


def _text(home: Home, event: Event) -> str:
    try:
        settings = load_settings(home)
    except MemlogError:
        settings = Settings()
    with open_tables(home.tables) as db:
        match event.body:
            case SessionStarted(source=source) if not excludes_place(settings, event.place):
                leading = event.session if source in ("compact", "resume") else ""
                return context_for(
                    db, project_of(db, event.place), settings.context_tokens, leading
                )
            case ToolCalled(action="run", outcome="failed"):
                failure = observations.by_key(db, event.session, event.key)
                return known_fix(db, failure) if failure else ""
    return ""


if __name__ == "__main__":
    sys.stdout.buffer.write(answer(Home(), sys.stdin.buffer.read()))
    gc.freeze()  # the session is waiting, and a last collection at exit would free nothing of use
