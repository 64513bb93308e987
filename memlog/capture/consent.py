"""What the user has said is not to be recorded."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memlog.capture.exclusions import Exclusions
from memlog.capture.pauses import Pauses
from memlog.events import (
    Event,
    Place,
    PromptSubmitted,
    SessionContinued,
    SessionDelegated,
    SessionExcluded,
    SessionStarted,
    ToolCalled,
)
from memlog.events.clocks import ClockSetBack, Span
from memlog.home import Home
from memlog.log.rows import Row, to_row
from memlog.log.store import EventLog
from memlog.log.tombstones import LEEWAY, Tombstones

if TYPE_CHECKING:
    from memlog.settings import Settings

OFF_THE_RECORD = "[memlog:off]"


def is_off_the_record(prompt: str) -> bool:
    """Whether it asks that its session be left out. Amid other text, the marker is only quoted."""
    text, size = prompt.strip(), len(OFF_THE_RECORD)
    return OFF_THE_RECORD in (text[:size].lower(), text[-size:].lower())


def excludes_place(settings: "Settings", place: Place | None, home: Home) -> bool:
    return Exclusions(settings.excluded_projects, home).cover(place)


class LeftOut:
    """The sessions of which nothing is recorded."""

    def __init__(self, log: EventLog, exclusions: Exclusions) -> None:
        self._log, self._exclusions = log, exclusions
        self._unmarked: set[str] = set()  # so that they can be imported under other settings

    def __contains__(self, session: str) -> bool:
        marks = self._log.outlines(kinds=[SessionExcluded], sessions=[session], limit=1)
        return session in self._unmarked or any(marks)

    def sift(self, events: Iterable[Event], *, live: bool) -> list[Event]:
        """The events of the other sessions, and a mark for each that is newly left out."""
        kept: list[Event] = []
        is_out: dict[str, bool] = {}
        for event in events:
            session = event.session
            if not session:
                kept += [] if self._exclusions.cover(event.place) else [event]
                continue
            if session not in is_out:
                is_out[session] = session in self
                if not is_out[session] and self._began_excluded(event):
                    is_out[session] = True
                    self._unmarked.add(session)
                    kept += [_mark(event)] if live else []
            if is_out[session]:
                continue
            is_heir = (forerunner := _forerunner(event)) and is_out.get(
                forerunner, forerunner in self
            )
            if is_heir or _opts_out(event):
                is_out[session] = True
                if is_heir or not self._has_prompt(session, kept):
                    kept = [other for other in kept if other.session != session]
                event = _mark(event)
            kept.append(event)
        return kept

    def _began_excluded(self, event: Event) -> bool:
        if not self._exclusions:
            return False
        starts = self._log.of_type(SessionStarted, session=event.session)
        return self._exclusions.cover(next(starts, event).place)

    def _has_prompt(self, session: str, kept: list[Event]) -> bool:
        events = chain(self._log.of_type(PromptSubmitted, session=session), kept)
        return any(e.session == session and isinstance(e.body, PromptSubmitted) for e in events)


def _opts_out(event: Event) -> bool:
    if isinstance(event.body, PromptSubmitted):
        return is_off_the_record(event.body.text)
    return isinstance(event.body, SessionExcluded)


def _forerunner(event: Event) -> str:
    """The session whose content this event's session was given."""
    match event.body:
        case SessionContinued(previous=session) | SessionDelegated(lead=session):
            return session
    return ""


def _mark(event: Event) -> Event:
    return replace(event, key=f"{event.key}/excluded", turn="", place=None, body=SessionExcluded())


class Consent:
    """What is in force within a session: pauses, and the tools that are skipped."""

    def __init__(self, log: EventLog, settings: "Settings", *, live: bool = False) -> None:
        self._log = log
        self._settings = settings
        self._live = live
        self._pauses = Pauses(log)

    def was_paused(self, at: int) -> bool:
        """When a payload that is in the spool was handed over."""
        return self._pauses.cover_delivery(at)

    def withholds(self, event: Event) -> bool:
        if self.was_paused(event.at) if self._live else self._pauses.cover(event):
            return True
        return isinstance(call := event.body, ToolCalled) and any(
            fnmatchcase(call.tool.lower(), glob.lower()) for glob in self._settings.skip_tools
        )

    def preface(self, events: Sequence[Event]) -> list[Row]:
        """What the log must hold before these: a pause that it lacks, and clocks that went back."""
        return [to_row(note) for note in (*self._pauses.unrecorded, *self._later_work(events))]

    def _later_work(self, events: Sequence[Event]) -> list[Event]:
        """Notes that spare what came after a forget or a pause, though its time says otherwise."""
        in_force, noted, notes = self._log.tombstones().in_force, Tombstones(), []
        spans_before = cache(self._spans_before)
        for event in events:
            ahead = tuple(
                span
                for span in spans_before(event.session)
                if event.at <= span[1]
                and (self._live or span[0] <= event.at)
                and not (in_force.came_after(event, span) or noted.came_after(event, span))
            )
            if ahead and not (isinstance(event.body, SessionExcluded) or self.withholds(event)):
                rows = self._log.outlines(sessions=[event.session], since=event.at - LEEWAY)
                body = ClockSetBack(
                    spans=ahead, earlier=tuple(row.key for row in rows if in_force.covers(row))
                )
                notes.append(
                    replace(event, key=f"{event.key}/clock", turn="", place=None, body=body)
                )
                noted.note_clock(notes[-1])
        return notes

    def _spans_before(self, session: str) -> list[Span]:
        """Live events come after all in the log. An imported session does, unless it was shown."""
        in_force = self._log.tombstones().in_force
        spans = {span for span, origin, _ in in_force.home_spans if origin == in_force.home}
        if self._live:
            return sorted({*spans, *in_force.stretches.get(session, ()), *self._pauses.ended()})
        was_shown = spans and any(map(in_force.covers, self._log.outlines(sessions=[session])))
        return [] if was_shown or not session else sorted(spans)


def is_paused(log: EventLog) -> bool:
    return Pauses(log).is_paused
