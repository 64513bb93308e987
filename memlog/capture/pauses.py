"""When this home was paused.

What a hook hands over is judged by when it arrives, so no clock has a say. A transcript has only
times. They are judged by the pause's own, and by what that session's hooks showed of the clock.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memlog.capture import spool
from memlog.events import CapturePaused, CaptureResumed, Event, new_event
from memlog.events.clocks import Span
from memlog.home import Home
from memlog.log import losses
from memlog.log.copies import HOOK_KEY
from memlog.log.store import EventLog
from memlog.log.tombstones import LEEWAY

_FOREVER = 2**63 - 1


class Request(Struct, frozen=True):
    """The file by which a pause holds at once, even while the log can't be written."""

    key: str  # this and the time are those of its event
    at: int
    earlier: frozenset[int]  # the times of the payloads that were in the spool by then


class _Pause(NamedTuple):
    since: int
    first_seq: int
    until: int = _FOREVER
    last_seq: int = _FOREVER


def requested(home: Home) -> Request | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(home.paused.read_bytes(), type=Request)
    return None


class Pauses:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._request = request = requested(log.home)
        self._heard_in = cache(lambda session: list(self._spans_heard_in(session)))
        self._all: list[_Pause] = []
        self.is_paused = False
        rows = list(log.outlines(kinds=[CapturePaused, CaptureResumed], origin=log.origin))
        for row in rows:
            self._turn(row.type == CapturePaused.tag(), row.at, row.seq)
        self.unrecorded: list[Event] = []
        if request and all(row.key != request.key for row in rows):
            self.unrecorded.append(
                Event(key=request.key, at=request.at, agent="memlog", body=CapturePaused())
            )
        if request:  # whatever a salvaged log may say
            self._turn(True, request.at, log.head().seq)
        elif self.is_paused and (log.lost() or losses.noted(log.home)):
            # Only a resume deletes the file, so that is among the events that were lost.
            self.unrecorded.append(resume := self.lost_resume())
            self._turn(False, resume.at, log.head().seq)

    def lost_resume(self, recorded: Iterable[int] = ()) -> Event:
        """Dated by the first of these times, or of the spool's, that came after the pause."""
        times = chain(recorded, spool.waiting_times(self._log.home))
        resume = new_event(CaptureResumed())
        return replace(
            resume, at=min((at for at in times if at > self._all[-1].since), default=resume.at)
        )

    def _turn(self, to_paused: bool, at: int, seq: int) -> None:
        if to_paused and not self.is_paused:
            self._all.append(_Pause(at, seq))
        elif self.is_paused and not to_paused:
            self._all[-1] = self._all[-1]._replace(until=at, last_seq=seq)
        self.is_paused = to_paused

    def ended(self) -> list[Span]:
        return [(p.since, p.until) for p in self._all if p.since <= p.until < _FOREVER]

    def cover_delivery(self, at: int) -> bool:
        """For what is in the spool now. A resume empties that first."""
        return self.is_paused and not (self._request and at in self._request.earlier)

    def cover(self, event: Event) -> bool:
        """For what a transcript or another store tells of."""
        if not self._all:
            return False
        spans = [(p.since, p.until) for p in self._all if p.since <= event.at < p.until]
        if not all(self._log.tombstones().in_force.came_after(event, span) for span in spans):
            return True
        return any(since <= event.at < until for since, until in self._heard_in(event.session))

    def _spans_heard_in(self, session: str) -> Iterator[Span]:
        """The stretches of the clock over which the session's hooks fired during a pause."""
        blanks = self._log.outlines(sessions=[session], blank=True)
        heard = [row for row in blanks if HOOK_KEY in row.key]
        for pause in self._all:
            times = [row.at for row in heard if pause.first_seq < row.seq < pause.last_seq]
            for since, until in pairwise([*times, pause.until]):
                if since < until:  # where the clock went back, the pause's own start is no bound
                    yield (since - LEEWAY if since < pause.since else since), until
