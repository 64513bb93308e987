"""Fitting what a reader found to what the log holds already.

A stored event never changes. So what a later source, or a newer reader, knows better becomes an
event of its own, which is tied to the one that it is about and forgotten with it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from memlog.agents.call_keys import unscoped
from memlog.agents.gemini.projects import hash_of, name_for
from memlog.agents.reader import continuing
from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.screening import screen
from memlog.capture.redaction.sensitive_files import WITHHELD
from memlog.capture.revising import with_hindsight
from memlog.events import (
    CallUpdated,
    ContextCompacted,
    Event,
    Message,
    Place,
    SessionNamed,
    SessionStarted,
    ToolCalled,
)
from memlog.log.retelling import retold
from memlog.log.store import EventLog
from memlog.log.tombstones import BOOKKEEPING

_OUTCOMES = ("ok", "unknown", "failed", "declined")  # each takes more to know than those before it


def new_events(log: EventLog, events: Iterable[Event], redactor: Redactor) -> list[Event]:
    """What these add to the log, in the form in which it is stored."""
    found = list(_with_outcomes(log, _under_stored_keys(log, list(events))))
    found = list(_in_known_folders(log, _without_early_output(log, found)))
    asked = {event.key for event in found}
    rows = {row.key: row for row in log.outlines(keys=asked)}
    found = list(with_hindsight(log, found, rows, redactor))
    added = log.outlines(keys={event.key for event in found} - asked)
    stored = {row.key: row.session for row in (*rows.values(), *added)}
    new: dict[str, Event] = {}
    for event in _with_forks(log, found, stored):
        if event.key not in stored:
            new.setdefault(event.key, event)
    for key in _amid_forgotten(log, list(new.values())):
        del new[key]
    for key, event in list(new.items()):
        match event.body:
            case SessionNamed() if _is_no_news(log, event, redactor):
                del new[key]
            case (ContextCompacted() | SessionNamed(by_user=False)) as summary:
                new[key] = replace(event, body=replace(summary, inputs=retold(log, event, new)))
            case CallUpdated(inputs=(call_key, *_), output=output) as update if output:
                call = new.get(call_key) or next(log.events(keys=[call_key]), None)
                output = _as_output_of(call, output, redactor)
                new[key] = replace(event, body=replace(update, output=output))
    return list(new.values())


def _under_stored_keys(log: EventLog, events: list[Event]) -> list[Event]:
    """A numbered call that an earlier release stored keeps the key that it has."""
    former = {event.key: key for event in events if (key := unscoped(event.key))}
    stored = {(row.key, row.session, row.at) for row in log.outlines(keys=former.values())}
    return [
        replace(event, key=former[event.key])
        if (former.get(event.key), event.session, event.at) in stored
        else event
        for event in events
    ]


def _with_outcomes(log: EventLog, events: list[Event]) -> Iterator[Event]:
    """An outcome is an update if the stored call has a less telling one, or if it is unknown.

    Earlier releases could not read a call that says so itself.
    """
    unusual = (e.key for e in events if isinstance(e.body, ToolCalled) and e.body.outcome != "ok")
    stored = {event.key: getattr(event.body, "outcome", "ok") for event in log.events(keys=unusual)}
    for event in events:
        if not isinstance(call := event.body, ToolCalled):
            yield event
            continue
        plain = replace(call, outcome="ok") if call.outcome == "unknown" else call
        yield replace(event, body=plain)
        first = stored.setdefault(event.key, plain.outcome)
        if _OUTCOMES.index(call.outcome) > _OUTCOMES.index(first):
            update = CallUpdated(inputs=(event.key,), outcome=call.outcome)
            yield replace(event, key=f"{event.key}/{call.outcome}", body=update)


def _without_early_output(log: EventLog, events: list[Event]) -> Iterator[Event]:
    """A quick task can end before its call is seen, and only the call tells what may be kept.

    Its outcome then goes under another key, which leaves its own free for a later reading.
    """
    calls = {e.body.inputs[0] for e in events if isinstance(e.body, CallUpdated)}
    unseen = calls - log.known(calls) - {event.key for event in events}
    for event in events:
        if isinstance(update := event.body, CallUpdated) and update.inputs[0] in unseen:
            outcome = CallUpdated(inputs=update.inputs, outcome=update.outcome)
            event = replace(event, key=f"{event.key}/early", body=outcome)
        yield event


def _in_known_folders(log: EventLog, events: Iterable[Event]) -> Iterator[Event]:
    """Gemini names a folder by its hash, and another session may have been in it."""
    places: dict[str, Place] = {}
    for event in events:
        if event.place and event.place.name.startswith(name_for("")):
            places = places or {
                name_for(hash_of(start.place.path)): start.place
                for start in log.of_type(SessionStarted)
                if start.place
            }
            event = replace(event, place=places.get(event.place.name, event.place))
        yield event


def _with_forks(log: EventLog, events: list[Event], stored: dict[str, str]) -> Iterator[Event]:
    """Some clients open a fork with a copy of its parent's records, and say nothing of it."""
    parents: dict[str, str] = {}
    for event in events:
        yield event
        if isinstance(event.body, Message) and event.key in stored:
            parents[event.session] = stored[event.key]
        elif isinstance(event.body, Message):
            links = continuing(event, parents.pop(event.session, ""))
            yield from (link for link in links if not log.known([link.key]))


def _amid_forgotten(log: EventLog, events: list[Event]) -> Iterator[str]:
    """Those that lie within a stretch of their session that was forgotten event by event.

    They leave no mark, so an import brings them in once the stretch is restored.
    """
    if not (forgotten := log.tombstones().in_force.keys):
        return
    for session in {event.session for event in events} - {""}:
        rows = (row for row in log.outlines(sessions=[session]) if row.type not in BOOKKEEPING)
        stored = sorted((row.at, row.key in forgotten) for row in rows)
        for event in (event for event in events if event.session == session):
            before = max(bisect_left(stored, (event.at, False)) - 1, 0)
            after = bisect_right(stored, (event.at, True))
            is_within = stored and stored[0][0] <= event.at <= stored[-1][0]
            if is_within and all(gone for _, gone in stored[before : after + 1]):
                yield event.key


def _is_no_news(log: EventLog, event: Event, redactor: Redactor) -> bool:
    """Clients repeat a session's name. One that was purged may be the same, so none follows it."""
    if any(log.outlines(kinds=[SessionNamed], sessions=[event.session], blank=True)):
        return True
    name = screen(event.body, redactor)
    assert isinstance(name, SessionNamed)
    others = sorted(
        (other.at, other.body.name)
        for other in log.of_type(SessionNamed, session=event.session)
        if other.body.by_user == name.by_user
    )
    place = bisect_left(others, (event.at + 1,))
    return any(name.name == other for _, other in others[max(place - 1, 0) : place + 1])


def _as_output_of(event: Event | None, output: str, redactor: Redactor) -> str:
    """Only the call tells whether its output may be kept, so without it none is."""
    if not (event and isinstance(event.body, ToolCalled)) or event.body.output == WITHHELD:
        return ""
    return screen(replace(event.body, output=output), redactor).output
