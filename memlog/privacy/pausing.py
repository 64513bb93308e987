"""Pausing is an event, so that what a pause left out stays out when a transcript is read later."""

from memlog import access
from memlog.capture.consent import is_paused
from memlog.events import CapturePaused, CaptureResumed, new_event
from memlog.home import Home


def set_paused(home: Home, paused: bool) -> bool:
    """Returns whether that changed anything."""
    with access.writing(home) as gate:
        if is_paused(gate.log) == paused:
            return False
        gate.record(new_event(CapturePaused() if paused else CaptureResumed()))
    return True
