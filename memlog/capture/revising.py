"""What a reading shows about events that the log holds: undone, misread, or in the wrong place."""

import os
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from memlog import clock
from memlog.agents.reader import Mistakable, Rewound, beside
from memlog.capture.redaction.redactor import Redactor
from memlog.events import (
    CallRefused,
    ContextCompacted,
    Event,
    Message,
    Misread,
    Place,
    PromptSubmitted,
    Relocated,
    SessionStarted,
    TakenBack,
    ToolCalled,
)
from memlog.log.copies import HOOK_KEY
from memlog.log.rows import Row, to_place
from memlog.log.store import EventLog

_WORK = (Message, ToolCalled, CallRefused, ContextCompacted)
_HOOK_LAG = 30 * clock.SECOND  # between the times that a hook and a transcript give one prompt


def with_hindsight(
    log: EventLog, events: list[Event], stored: dict[str, Row], redactor: Redactor
) -> Iterator[Event]:
    """`stored` has the outline of each event that the log holds already."""
    for event in events:
        match event.body:
            case Rewound() as rewound:
                if keys := _undone(log, event, rewound, events):
                    yield replace(event, body=TakenBack(keys=keys))
            case Mistakable(prompt):
                copy = _hooked_copy(log, event, redactor.text(prompt)) if prompt else ()
                for key in (*copy, *([event.key] if event.key in stored else [])):
                    yield replace(event, key=f"{key}/misread", turn="", body=Misread(keys=(key,)))
            case _:
                yield event
    known = [e for e in events if (row := stored.get(e.key)) and row.session == e.session]
    known = [event for event in known if stored[event.key].payload is not None]
    yield from _without_prefaces(log, known, redactor)
    yield from _relocations(log, known, stored)


def _undone(log: EventLog, end: Event, rewound: Rewound, events: list[Event]) -> tuple[str, ...]:
    """A hook's copy of a message goes with the transcript's, whose time is the one to trust."""
    rows = log.outlines(kinds=_WORK, sessions=[end.session], since=rewound.since, until=end.at)
    times = {row.key: row.at for row in rows}
    times |= {e.key: e.at for e in events if e.session == end.session and isinstance(e.body, _WORK)}
    since = times.get(rewound.first, end.at) if rewound.first else rewound.since
    return tuple(sorted(k for k, at in times.items() if since <= at < end.at and HOOK_KEY not in k))


def _hooked_copy(log: EventLog, event: Event, text: str) -> list[str]:
    wording = PromptSubmitted(text=text, via="hook").wording
    near = log.events(
        kinds=[PromptSubmitted],
        sessions=[event.session],
        since=event.at - _HOOK_LAG,
        until=event.at + _HOOK_LAG,
    )
    alike = (e for e in near if HOOK_KEY in e.key and getattr(e.body, "wording", "") == wording)
    return [e.key for e in sorted(alike, key=lambda e: abs(e.at - event.at))[:1]]


def _without_prefaces(log: EventLog, known: list[Event], redactor: Redactor) -> Iterator[Event]:
    """A prompt that was stored behind the client's own words makes way for what was typed."""
    prompts = {event.key: event for event in known if isinstance(event.body, PromptSubmitted)}
    for old in log.events(keys=prompts):
        new = prompts[old.key]
        assert isinstance(old.body, Message) and isinstance(new.body, Message)
        if old.body.text == new.body.text or old.key in log.tombstones().in_force.keys:
            continue
        if old.body.text.endswith(f"\n{redactor.text(new.body.text)}"):
            yield beside(old, "misread", Misread(keys=(old.key,)))
            yield replace(new, key=f"{new.key}/typed")


def _relocations(log: EventLog, known: list[Event], stored: dict[str, Row]) -> Iterator[Event]:
    differing: dict[tuple[str, str, Place], list[Event]] = defaultdict(list)
    for event in known:
        if event.place and (old := stored[event.key].place):
            differing[event.session, old, event.place].append(event)
    for (session, old, new), events in differing.items():
        if _fills_in(new, to_place(old)):
            keys = [row.key for row in log.outlines(sessions=[session]) if row.place == old]
        elif _has_moved(log, session, to_place(old), new):
            keys = [event.key for event in events]
        else:
            continue
        earlier = log.of_type(Relocated, session=session)
        done = {key for event in earlier for key in event.body.keys}
        if keys := [key for key in keys if key not in done]:
            body = Relocated(keys=tuple(keys))
            yield replace(events[0], key=f"{keys[0]}/relocated", turn="", body=body)


def _fills_in(new: Place, old: Place) -> bool:
    """It has the folder of a project that was known by name, or the repository of a gone folder."""
    if not old.path:
        return bool(new.path)
    is_better = (new.git_dir or new.remote) and not (old.git_dir or old.remote)
    return bool(is_better) and new.path == old.path and not os.path.isdir(new.path)


def _has_moved(log: EventLog, session: str, old: Place, new: Place) -> bool:
    """Only away from where it began: a reading can't see a move into a folder that has gone."""
    if not new.git_dir or new.path == old.path or new.root == old.root:
        return False
    start = next(log.of_type(SessionStarted, session=session), None)
    return bool(start and start.place and start.place.path == old.path)
