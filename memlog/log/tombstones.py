"""What the tombstones in a log name. `hiding` follows that to all that must go with it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import msgspec

from memlog import clock
from memlog.events import Bookkeeping, Event, ExclusionVisited, Forgotten, Purged, Restored
from memlog.events.clocks import ClockSetBack, Span
from memlog.log.rows import Row, bodies

TOMBSTONE_TYPES = (Forgotten, Restored, Purged, ClockSetBack)
TOMBSTONE_TAGS = frozenset(kind.tag() for kind in TOMBSTONE_TYPES)
BOOKKEEPING = frozenset(body.tag() for body in bodies(Bookkeeping))
LEEWAY = 10 * clock.SECOND  # by which a transcript may date a thing before its hook does


class _Inputs(msgspec.Struct):
    inputs: tuple[str, ...] = ()


class _HomeSpan(NamedTuple):
    """It names no session, so it reaches only what its user can have been shown."""

    span: Span
    origin: str  # that is, what this home recorded,
    seq: int  # and in that home's log, what had come from elsewhere by then


@dataclass
class Tombstones:
    keys: set[str] = field(default_factory=set)
    sessions: set[str] = field(default_factory=set)
    stretches: dict[str, list[Span]] = field(default_factory=dict)  # by session
    home_spans: list[_HomeSpan] = field(default_factory=list)
    home: str = ""  # whose log they are applied to
    _clocks: dict[str, list[tuple[int, ClockSetBack]]] = field(default_factory=dict)  # by session

    @classmethod
    def in_force(cls, events: Iterable[Event], home: str) -> Self:
        """All but the restored ones. A purge can't be restored, whichever arrives first."""
        events = list(events)
        restored = _named_by(Restored, events) - _named_by(Purged, events)
        return cls.of((event for event in events if event.key not in restored), home)

    @classmethod
    def purged(cls, events: Iterable[Event], home: str) -> Self:
        events = list(events)
        final = _named_by(Purged, events)
        kept = (e for e in events if e.key in final or isinstance(e.body, Purged | ClockSetBack))
        return cls.of(kept, home)

    @classmethod
    def of(cls, events: Iterable[Event], home: str) -> Self:
        self = cls(home=home)
        for event in events:
            self._add(event)
            self.note_clock(event)
        return self

    def note_clock(self, event: Event) -> None:
        if isinstance(event.body, ClockSetBack):
            self._clocks.setdefault(event.session, []).append((event.at - LEEWAY, event.body))

    def with_clocks_of(self, other: Self) -> Self:
        return replace(self, _clocks=other._clocks)

    def came_after(self, event: Event | Row, span: Span) -> bool:
        """Whether it is known to be later than the span, whatever its time says."""
        return any(
            event.at >= since and span in note.spans and event.key not in note.earlier
            for since, note in self._clocks.get(event.session, ())
        )

    def _add(self, event: Event) -> None:
        if isinstance(body := event.body, Forgotten | Purged):
            self.keys.update(body.keys)
        if isinstance(body, Forgotten):
            self.sessions.update(body.sessions)
            for session, span in body.stretches.items():
                self.stretches.setdefault(session, []).append(span)
            if body.between:
                seq = event.seq if event.origin == self.home else 0
                self.home_spans.append(_HomeSpan(body.between, event.origin, seq))

    def __bool__(self) -> bool:
        return bool(self.keys or self.sessions or self.stretches or self.home_spans)

    def covers(self, row: Row) -> bool:
        if row.type == ExclusionVisited.tag():
            return False  # it has no text, and keeps out what the session says from then on
        if row.key in self.keys or row.session in self.sessions:
            return True
        return any(
            since <= row.at <= until and not self.came_after(row, (since, until))
            for since, until in self._spans_over(row)
        )

    def _spans_over(self, row: Row) -> Iterator[Span]:
        is_work = row.type not in BOOKKEEPING
        for span in self.stretches.get(row.session, ()):
            if is_work or (span[0] == 0 and row.type not in TOMBSTONE_TAGS):
                yield span
        for span, origin, seq in self.home_spans if is_work else ():
            if (row.origin or self.home) == origin or 0 < row.seq < seq:
                yield span

    def erases(self, row: Row) -> bool:
        """Whether a row that arrives now is covered, or drew on something that is."""
        return bool(self) and (self.covers(row) or not self.keys.isdisjoint(inputs_of(row)))


def active_tombstones(events: Iterable[Event]) -> list[Event]:
    """Those that can still be restored or purged."""
    events = list(events)
    over = _named_by(Restored, events) | _named_by(Purged, events)
    return [
        event for event in events if isinstance(event.body, Forgotten) and event.key not in over
    ]


def is_tombstone(row: Row) -> bool:
    """A note about the clock bears on tombstones, but travels with its session, ahead of it."""
    return row.type in TOMBSTONE_TAGS and row.type != ClockSetBack.tag()


def inputs_of(row: Row) -> tuple[str, ...]:
    """Reads any type of event, since one from a newer memlog may be derived too."""
    if row.payload is None or '"inputs":' not in row.payload:
        return ()
    try:
        return msgspec.json.decode(row.payload, type=_Inputs).inputs
    except msgspec.DecodeError:
        return ()


def _named_by(kind: type[Restored | Purged], events: list[Event]) -> set[str]:
    return {
        key for event in events if isinstance(event.body, kind) for key in event.body.tombstones
    }
