"""The one way into the log."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec.structs import replace

from memlog.capture import enriching
from memlog.capture.citing import with_citations
from memlog.capture.consent import Consent, LeftOut
from memlog.capture.exclusions import Exclusions
from memlog.capture.guarded_files import without_guarded_files
from memlog.capture.reconciling import new_events
from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.screening import screen
from memlog.capture.visits import Visits
from memlog.events import Derived, Event, SessionEnded, SessionExcluded, SessionStarted
from memlog.events.texts import change_texts
from memlog.home import Home
from memlog.jsonl import Tally
from memlog.log.rows import Row, declared_as, to_event, to_place, to_row
from memlog.log.store import LOCK_TIMEOUT, EventLog
from memlog.log.tombstones import inputs_of

if TYPE_CHECKING:
    from memlog.settings import Settings

T = TypeVar("T")

_BATCH = 500


class Gate:
    """Each method appends durably, all or nothing, and returns how many events were new."""

    def __init__(self, log: EventLog, settings: "Settings") -> None:
        self.log = log
        self.settings = settings
        self.redactor = Redactor(settings.redact_patterns)
        self.exclusions = Exclusions(settings.excluded_projects, log.home)
        self.left_out = LeftOut(log, self.exclusions)

    def record(self, *events: Event) -> int:
        """What was asked for in so many words, such as a memory. No pause keeps it out."""
        return self.log.append([self._screened(event) for event in events])

    def capture(self, events: Iterable[Event], *, live: bool = False) -> int:
        """An agent's activity, as far as the user lets it be recorded.

        What is left out leaves a mark with no content, so that it stays out when a transcript
        offers it again under other settings, and so does whatever draws on it. An excluded project
        gets one only when seen `live`.
        """
        events = new_events(self.log, self.left_out.sift(events, live=live), self.redactor)
        events = [with_citations(self.log, event) for event in events]
        consent = Consent(self.log, self.settings, live=live)
        visits = Visits(self.log, self.exclusions, events)
        self.log.append([*consent.preface(events), *map(to_row, visits.marks)])
        purged = self.log.tombstones().purged
        drawn_on = (key for event in events for key in _inputs(event))
        blank = {row.key for row in self.log.outlines(keys=drawn_on, blank=True)}
        rows = []
        for event in events:
            if isinstance(event.body, SessionExcluded):
                rows.append(to_row(event))
                continue
            is_away = visits.cover(event)
            if is_away and isinstance(event.body, SessionStarted | SessionEnded):
                event, is_away = replace(event, place=None), False
            is_left_out = (
                is_away or consent.withholds(event) or not blank.isdisjoint(_inputs(event))
            )
            row = to_row(event) if is_left_out else self._screened(without_guarded_files(event))
            if is_left_out or purged.erases(row):
                row = row.blank()
                blank.add(event.key)
            rows.append(row)
        complete = self._with_starts(rows)
        return max(self.log.append(complete) - (len(complete) - len(rows)), 0)

    def receive(self, rows: Iterable[Row]) -> int:
        """Rows from another log, which keep their origin, and their form if nothing is secret."""
        wanted = self._without_excluded(rows) if self.exclusions else rows
        return self.log.append([self.rescreened(row) for row in wanted])

    def _without_excluded(self, rows: Iterable[Row]) -> Iterator[Row]:
        """What has no place, such as a model's notes, goes the way of what it draws on."""
        taken: set[str] = set()
        for row in rows:
            sources = set(inputs_of(row)) - taken
            is_excluded = row.place and self.exclusions.cover(to_place(row.place))
            if not is_excluded and (not sources or self.log.known(sources) == sources):
                taken.add(row.key)
                yield row

    def foresee(self, events: Iterable[Event]) -> None:
        """Note a subagent's visits to excluded folders, before its session's replies are read."""
        calls = [event for event in events if not self.exclusions.cover(event.place)]
        self.log.append(list(map(to_row, Visits(self.log, self.exclusions, calls).marks)))

    def start_sessions(self, received: Iterable[Row]) -> int:
        """Give a start to each of their sessions that lacks one, as a part of a log may."""
        work = [row for row in received if row.session and row.place]
        first = {row.session: row.key for row in reversed(work)}
        for start in self.log.outlines(kinds=[SessionStarted], sessions=list(first)):
            first.pop(start.session, None)
        stored = self.log.outlines(keys=first.values(), blank=False)
        return self.log.append([_start_before(row) for row in stored])

    def _screened(self, event: Event) -> Row:
        return to_row(replace(event, body=screen(event.body, self.redactor)))

    def rescreened(self, row: Row) -> Row:
        if row.payload is None:
            return row
        try:
            event = to_event(row)
        except msgspec.DecodeError:
            event = None
        if event:
            understood = to_row(event)
            if (screened := self._screened(event)) != understood:
                return screened
            if understood.payload == row.payload or understood.version != row.version:
                return row
        # It holds more than this version can read.
        kind = declared_as(row) if event else None
        payload = change_texts(msgspec.json.decode(row.payload), kind, self.redactor.value)
        return row._replace(payload=msgspec.json.encode(payload).decode())

    def _with_starts(self, rows: list[Row]) -> list[Row]:
        """Every session needs a start, because its summary takes that event's id."""
        sessions = {row.session for row in rows}
        starts = self.log.outlines(kinds=[SessionStarted], sessions=sessions, blank=False)
        started = {"", *(start.session for start in starts)}
        complete = []
        for row in rows:
            if row.session not in started and row.payload and row.type != SessionExcluded.tag():
                started.add(row.session)
                if row.type != SessionStarted.tag():
                    complete.append(_start_before(row))
            complete.append(row)
        return complete


def _inputs(event: Event) -> tuple[str, ...]:
    return event.body.inputs if isinstance(event.body, Derived) else ()


def _start_before(row: Row) -> Row:
    start = Event(key=f"{row.key}/start", at=row.at, agent=row.agent, body=SessionStarted())
    return to_row(start)._replace(session=row.session, place=row.place, origin=row.origin)


@contextmanager
def open_gate(home: Home, lock_timeout: float = LOCK_TIMEOUT) -> Iterator[Gate]:
    """Broken settings shut the gate, since they may hold exclusions."""
    from memlog.settings import load_settings  # pydantic is slow to import, and readers need none

    settings = load_settings(home)
    with EventLog(home.create(), lock_timeout) as log:
        if not log.head().seq:
            enriching.mark_done(home)
        yield Gate(log, settings)


def capture_in_batches(
    gate: Gate, events: Iterable[Event], tally: Tally, deadline: float = float("inf")
) -> bool:
    """Returns whether all were captured before `deadline` on the monotonic clock."""
    for batch in batches(events):
        tally.events += len(batch)
        tally.new += gate.capture(batch)
        if time.monotonic() > deadline:
            return False
    return True


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, _BATCH)):
        yield batch
