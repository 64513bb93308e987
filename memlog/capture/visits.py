"""A session's visit to an excluded folder.

What happens there is left out. So are the agent's own words from then on, and in a fork,
since it may repeat what it found at any time.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from memlog import clock
from memlog.capture.call_paths import paths_of
from memlog.capture.exclusions import Exclusions
from memlog.events import (
    Bookkeeping,
    BranchSeen,
    Event,
    ExclusionVisited,
    PromptSubmitted,
    SessionContinued,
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
        for event in events:
            if isinstance(link := event.body, SessionContinued) and self._marks_of(link.previous):
                self.marks.append(_mark(event, exclusions))
        self._stays = cache(lambda session: list(self._stays_of(session)))

    def cover(self, event: Event) -> bool:
        if event.key in self._keys:
            return True
        stays = self._stays(event.session)
        if isinstance(prompt := event.body, PromptSubmitted):  # a hook's goes by its own folder
            return prompt.via != "hook" and any(since < event.at <= end for since, end in stays)
        return any(since <= event.at for since, _ in stays) and is_the_agents_words(event)

    def _marks_of(self, session: str) -> list[Event[ExclusionVisited]]:
        earlier = self._log.of_type(ExclusionVisited, session=session)
        return [mark for mark in (*earlier, *self.marks) if mark.session == session]

    def _stays_of(self, session: str) -> Iterator[tuple[int, float]]:
        """When each visit began, and until when the shell was there."""
        if not (marks := self._marks_of(session)):
            return
        stored = self._log.of_type(PromptSubmitted, ToolCalled, session=session)
        new = (e for e in self._events if e.session == session and e.key not in self._keys)
        returns = [event.at for event in (*stored, *new) if _shows_the_shells_folder(event)]
        for mark in marks:
            back = min((at for at in returns if at > mark.at), default=float("inf"))
            yield mark.at, back - 1 if mark.body.stayed else mark.at


def first_visit(log: EventLog, exclusions: Exclusions, session: str) -> int:
    """When it first went to what is excluded now, though that may have been recorded then."""
    events = log.of_type(PromptSubmitted, ToolCalled, session=session) if exclusions else ()
    return min((event.at for event in events if _is_there(event, exclusions)), default=clock.LATEST)


def _mark(event: Event, exclusions: Exclusions) -> Event[ExclusionVisited]:
    call = event.body
    stayed = isinstance(call, ToolCalled) and not call.subagent and exclusions.cover_file(call.cwd)
    key, body = f"{event.key}/visit", ExclusionVisited(stayed)
    return Event(key=key, at=event.at, agent=event.agent, session=event.session, body=body)


def _shows_the_shells_folder(event: Event) -> bool:
    match event.body:
        case ToolCalled(action="run", subagent="") | PromptSubmitted(via="hook"):
            return True
    return False


def _is_there(event: Event, exclusions: Exclusions) -> bool:
    return exclusions.cover(event.place) or any(map(exclusions.cover_file, paths_of(event)))


def is_the_agents_words(event: Event) -> bool:
    if isinstance(event.body, ToolCalled):
        return event.body.action not in _WORK
    return not isinstance(event.body, PromptSubmitted | BranchSeen | Bookkeeping)
