"""What hooks print. The worker runs this, or else the hook runs it as a child process."""

import gc
import sys
import time
from contextlib import suppress

from memlog import access, problems
from memlog.agents import registry
from memlog.capture import spool
from memlog.capture.consent import Consent, excludes_place, is_paused
from memlog.capture.gate import open_gate
from memlog.capture.ingest import drain_spool, read_delivery
from memlog.capture.transcripts import read_transcripts
from memlog.context.moments import HANDLERS
from memlog.errors import FAILURES, MemlogError
from memlog.events import Event, SessionStarted
from memlog.home import Home
from memlog.projections import updating
from memlog.settings import Settings, load_settings

_INGEST_SECONDS = 0.3
_PROJECT_SECONDS = 0.4
_STILL_LEFT_OUT = "this session was left out before, so it is not recorded now either."


def answer(home: Home, data: bytes) -> bytes:
    """What the agent's client expects, or nothing."""
    try:
        delivery = spool.parse(data)
        (event,), _ = read_delivery(delivery)
    except (ValueError, TypeError):
        return b""
    agent = registry.named(delivery.agent)
    if (moment := agent.moments.get(delivery.event)) not in HANDLERS:
        return b""
    assert moment
    notices, settings, text = _catch_up(home, event), _settings(home), ""
    if not excludes_place(settings, event.place):
        with suppress(*FAILURES):  # which `problems` has by now
            text = access.read_as_is(home, lambda db: HANDLERS[moment](db, settings, event))
    notices = notices + problems.take_notices(home) if moment == "start" else []
    return agent.answer(delivery.event, text, " ".join(f"memlog: {each}" for each in notices))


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


def _settings(home: Home) -> Settings:
    """Broken settings stop capture, but a session still gets its context."""
    try:
        return load_settings(home)
    except MemlogError:
        return Settings()


if __name__ == "__main__":
    sys.stdout.buffer.write(answer(Home(), sys.stdin.buffer.read()))
    gc.freeze()  # the session is waiting, and a last collection at exit would free nothing of use
