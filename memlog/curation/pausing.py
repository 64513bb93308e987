"""Pausing is an event, so that what a pause left out stays out when a transcript is read later."""

from contextlib import suppress

import msgspec

from memlog import locks
from memlog.capture import spool
from memlog.capture.gate import open_gate
from memlog.capture.ingest import ingest_everything
from memlog.capture.pauses import Pauses, Request, requested
from memlog.errors import FAILURES, MemlogError
from memlog.events import CapturePaused, CaptureResumed, new_event
from memlog.home import Home, write_atomically
from memlog.log.store import EventLog
from memlog.processes import WORKER, wake

_PATIENCE = 1.0


def set_paused(home: Home, paused: bool) -> bool:
    """Returns whether that changed anything."""
    if _is_paused(home.create()) == paused:
        return False
    (_pause if paused else _resume)(home)
    wake(home, WORKER)
    return True


def _is_paused(home: Home) -> bool:
    with suppress(*FAILURES), EventLog(home) as log:
        return Pauses(log).is_paused
    return bool(requested(home))


def _pause(home: Home) -> None:
    """It holds once the file is there. If the log can't take the event now, capture adds it."""
    event = new_event(CapturePaused())
    request = Request(event.key, event.at, spool.waiting_times(home))
    try:
        write_atomically(home.paused, msgspec.json.encode(request))
    except OSError as error:
        raise MemlogError(
            f"Recording is not paused, since {home.path} can't be written: {error.strerror}."
        ) from None
    with suppress(*FAILURES), locks.waiting_at_most(_PATIENCE), open_gate(home) as gate:
        gate.record(event)


def _resume(home: Home) -> None:
    ingest_everything(home)  # while it still counts as paused
    with open_gate(home) as gate:
        gate.record(*Pauses(gate.log).unrecorded, new_event(CaptureResumed()))
    home.paused.unlink(missing_ok=True)
