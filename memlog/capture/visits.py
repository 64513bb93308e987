"""A session's visit to an excluded folder.

What happens there is left out. So are the agent's own words for the rest of the turn, since they
tell of what it found.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from memlog.capture.call_paths import paths_of
from memlog.capture.exclusions import Exclusions
from memlog.events import (
    Bookkeeping,
    BranchSeen,
    Event,
    ExclusionVisited,
    PromptSubmitted,
    ToolCalled,
)
from memlog.log.store import EventLog

_WORK = ("read", "edit", "search", "run")  # what these hold comes from the files that they name


class Visits:
    """Those in the log, and those that `events` show."""

    def __init__(self, log: EventLog, exclusions: Exclusions, events: Sequence[Event]) -> None:
        self._log, self._events = log, events
        there = [event for event in events if exclusions and _is_there(event, exclusions)]
        self._keys = {event.key for event in there}
        self.marks = [
            replace(event, key=f"{event.key}/visit", turn="", place=None, body=ExclusionVisited())
            for event in there
            if isinstance(event.body, PromptSubmitted | ToolCalled)
        ]
        self._spans = cache(lambda session: list(self._spans_in(session)))

    def cover(self, event: Event) -> bool:
        if event.key in self._keys:
            return True
        is_during = any(since <= event.at <= until for since, until in self._spans(event.session))
        return is_during and _is_the_agents_words(event)

    def _spans_in(self, session: str) -> Iterator[tuple[int, float]]:
        stored = self._log.outlines(kinds=[ExclusionVisited], sessions=[session])
        visits = [row.at for row in stored] + [m.at for m in self.marks if m.session == session]
        turns = list(self._turn_starts(session)) if visits else []
        for since in visits:
            yield since, min((at for at in turns if at > since), default=float("inf"))

    def _turn_starts(self, session: str) -> Iterator[int]:
        events = (*self._log.of_type(PromptSubmitted, session=session), *self._events)
        begun = set()
        for event in sorted(events, key=lambda event: event.order):
            if event.session == session and isinstance(event.body, PromptSubmitted):
                if not (event.body.mid_turn or event.turn in begun):
                    yield event.at
                begun.add(event.turn or event.key)


def _is_there(event: Event, exclusions: Exclusions) -> bool:
    return exclusions.cover(event.place) or any(map(exclusions.cover_file, paths_of(event)))


def _is_the_agents_words(event: Event) -> bool:
    if isinstance(event.body, ToolCalled):
        return event.body.action not in _WORK
    return not isinstance(event.body, PromptSubmitted | BranchSeen | Bookkeeping)
