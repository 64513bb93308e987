"""Everything that goes when something is forgotten."""

import json
from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import chain

from memlog.events import Derived, Event, Message, RecordCorrected
from memlog.log.copies import Copy, pair_up
from memlog.log.rows import Row
from memlog.log.store import EventLog
from memlog.log.tombstones import Tombstones, inputs_of


def hidden_now(log: EventLog) -> dict[str, str]:
    """By all the tombstones that are in force."""
    return hidden_events(log, log.tombstones().in_force)


def hidden_by(log: EventLog, *tombstones: Event) -> dict[str, str]:
    """By these alone, whether or not they are stored or in force."""
    named = Tombstones.of(tombstones, log.origin).with_clocks_of(log.tombstones().in_force)
    return hidden_events(log, named)


def hidden_events(log: EventLog, tombstones: Tombstones) -> dict[str, str]:
    """The session of each event, by key, that is covered, is a copy of one, or drew on one."""
    if not tombstones:
        return {}
    covered = chain(
        log.outlines(keys=tombstones.keys),
        log.outlines(sessions={*tombstones.sessions, *tombstones.stretches}),
        *(log.outlines(since=since, until=until) for (since, until), *_ in tombstones.home_spans),
    )
    hidden = {row.key: row.session for row in covered if tombstones.covers(row)}
    for session in set(hidden.values()) - tombstones.sessions - {""}:
        hidden.update(dict.fromkeys(copies_of(log, session, hidden), session))
    return hidden | _derived(log, {*hidden, *tombstones.keys})


def copies_of(log: EventLog, session: str, keys: Container[str]) -> set[str]:
    """The same message as another source saw it."""
    alike = defaultdict(list)
    for event in log.of_type(Message, session=session):
        copy = Copy(event.at, event.key, event.seq, event.body.via)
        alike[type(event.body), event.body.wording].append(copy)
    groups = (group for copies in alike.values() for group in pair_up(sorted(copies)))
    return {copy.key for group in groups if any(c.key in keys for c in group) for copy in group}


def _derived(log: EventLog, gone: set[str]) -> dict[str, str]:
    """What drew on `gone`, however indirectly."""
    dependants = defaultdict(list)
    for row in log.rows(kinds=[Derived]):
        for key in _quoted_by(log, row):
            dependants[key].append((row.key, row.session))
    found: dict[str, str] = {}
    frontier = list(gone)
    while frontier:
        for key, session in dependants.pop(frontier.pop(), ()):
            found[key] = session
            frontier.append(key)
    return found


def _quoted_by(log: EventLog, row: Row) -> Iterable[str]:
    """A summary's list that was corrected in the first form is stored whole, with all it quoted."""
    if (row.type, row.version) == (RecordCorrected.tag(), 1) and row.payload:
        parts = json.loads(row.payload).get("parts", {})
        if parts.keys() - {"title", "body", "text"}:
            earlier = log.outlines(sessions=[row.session], until=row.at - 1)
            return (each.key for each in earlier if each.agent != "memlog")
    return inputs_of(row)
