"""A session's visit to an excluded folder.

What happens there is left out. So are the agent's own words for the rest of the turn, since they
tell of what it found.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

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
            _mark(event, exclusions)
            for event in there
            if isinstance(event.body, PromptSubmitted | ToolCalled)
        ]
        self._visits = cache(lambda session: list(self._visits_of(session)))

    def cover(self, event: Event) -> bool:
        return event.key in self._keys or any(
            visit.covers(event) for visit in self._visits(event.session)
        )

    def _visits_of(self, session: str) -> Iterator["_Visit"]:
        earlier = self._log.of_type(ExclusionVisited, session=session)
        if not (marks := [mark for mark in (*earlier, *self.marks) if mark.session == session]):
            return
        stored = self._log.of_type(PromptSubmitted, ToolCalled, session=session)
        new = (e for e in self._events if e.session == session and e.key not in self._keys)
        elsewhere = sorted((*stored, *new), key=lambda event: event.order)
        returns = [event.at for event in elsewhere if _shows_the_shells_folder(event)]
        turns = list(_turn_starts(elsewhere))
        for mark in marks:
            stayed = isinstance(mark.body, ExclusionVisited) and mark.body.stayed
            last_there = _first_after(mark.at, returns) - 1 if stayed else mark.at
            yield _Visit(mark.at, last_there, _first_after(last_there, turns))


class _Visit(NamedTuple):
    since: int
    until: float
    turn_end: float

    def covers(self, event: Event) -> bool:
        if isinstance(event.body, PromptSubmitted):  # a hook's is judged by its own folder
            return event.body.via != "hook" and self.since < event.at <= self.until
        return self.since <= event.at <= self.turn_end and _is_the_agents_words(event)


def _mark(event: Event, exclusions: Exclusions) -> Event:
    call = event.body
    stayed = isinstance(call, ToolCalled) and not call.subagent and exclusions.cover_file(call.cwd)
    return replace(
        event, key=f"{event.key}/visit", turn="", place=None, body=ExclusionVisited(stayed)
    )


def _first_after(at: float, times: list[int]) -> float:
    return min((each for each in times if each > at), default=float("inf"))


def _shows_the_shells_folder(event: Event) -> bool:
    match event.body:
        case ToolCalled(action="run", subagent="") | PromptSubmitted(via="hook"):
            return True
    return False


def _turn_starts(events: list[Event]) -> Iterator[int]:
    begun = set()
    for event in events:
        if isinstance(event.body, PromptSubmitted):
            if not (event.body.mid_turn or event.turn in begun):
                yield event.at
            begun.add(event.turn or event.key)


def _is_there(event: Event, exclusions: Exclusions) -> bool:
    return exclusions.cover(event.place) or any(map(exclusions.cover_file, paths_of(event)))


def _is_the_agents_words(event: Event) -> bool:
    if isinstance(event.body, ToolCalled):
        return event.body.action not in _WORK
    return not isinstance(event.body, PromptSubmitted | BranchSeen | Bookkeeping)
