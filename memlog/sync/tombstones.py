"""How forgetting and purging travel.

A purge lists what its own home erased. Another home, or the server, may hold more: a second copy
of a message, or a note that drew on it. Whoever finds such events lists them in a further purge,
because nobody can trace them once their source is blank.
"""

import sqlite3
from collections.abc import Iterable, Sequence

from memlog.capture.gate import Gate
from memlog.database import IN_LIST, as_list
from memlog.events import Derived, Event, Message, Purged, Restored, new_event
from memlog.log.hiding import hidden_events
from memlog.log.rows import Row, to_row
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TYPES, Tombstones
from memlog.sync.hub import Hub
from memlog.sync.scope import Scope, outlines


def send(log: EventLog, hub: Hub, scope: Scope) -> int:
    """Those that concern a shared event. The server erases in the transaction that stores them."""
    here = list(log.of_type(*TOMBSTONE_TYPES))
    there = hub.known(event.key for event in here)
    waiting = [event for event in here if event.key not in there]
    due = {e.key for e in waiting} if scope.everything else _due(log, hub, scope, waiting, there)
    if not due:
        return 0
    with hub.writing():
        sent = hub.append(list(log.rows(f"key {IN_LIST}", as_list(due))))
        _erase_on_server(hub, log.origin)
    hub.scrub()
    return sent


def receive(gate: Gate, rows: Sequence[Row]) -> int:
    """For rows among which are tombstones. `purging.finish` does the erasing."""
    log = gate.log
    with log.home.lock("purge"):  # or the worker might erase before we have looked
        received = gate.receive(rows)
        purged = log.tombstones().purged
        hidden = outlines(log, f"key {IN_LIST}", as_list(hidden_events(log, purged)))
        if left := {row.key for row in hidden if row.payload is not None}:
            log.home.purged.unlink(missing_ok=True)  # a restored log needs it again
        if unlisted := left - purged.keys:
            gate.record(_purge_of(unlisted))
    return received


def _due(log: EventLog, hub: Hub, scope: Scope, waiting: list[Event], there: set[str]) -> set[str]:
    if not waiting:
        return set()
    named = _named_by(waiting)
    covered = list(outlines(log, f"key {IN_LIST}", as_list(hidden_events(log, named))))
    on_server = hub.known(row.key for row in covered)
    shared = [row for row in covered if row.key in on_server or scope.includes(row)]
    due = {event.key for event in waiting if any(map(_named_by([event]).covers, shared))}
    return due | {
        event.key
        for event in waiting
        if isinstance(event.body, Restored | Purged)
        and not (there | due).isdisjoint(event.body.tombstones)
    }


def _named_by(events: Iterable[Event]) -> Tombstones:
    named = Tombstones()
    for event in events:
        named.add(event.body)
    return named


def _erase_on_server(hub: Hub, origin: str) -> None:
    with _Excerpt(hub.of_type(*TOMBSTONE_TYPES)) as excerpt:
        purged = Tombstones.purged(excerpt.events())
    if not purged:
        return
    covered = hub.covered(purged)
    with _Excerpt(hub.in_sessions(Message, covered.values()) + hub.of_type(Derived)) as excerpt:
        doomed = {*covered, *hidden_events(excerpt, Tombstones({*covered, *purged.keys}))}
    if doomed:
        hub.blank(doomed)
    if unlisted := doomed - purged.keys:
        hub.append([to_row(_purge_of(unlisted))._replace(origin=origin)])


def _purge_of(keys: set[str]) -> Event:
    return new_event(Purged(tombstones=(), keys=tuple(sorted(keys))))


class _Excerpt(EventLog):
    """Some of the server's rows as a log in memory, so that one rule says what goes with what."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute(f"CREATE TABLE events ({', '.join(Row._fields)})")
        self._db.execute("CREATE INDEX events_by_session ON events (session)")
        marks = ", ".join("?" * len(Row._fields))
        self._db.executemany(f"INSERT INTO events VALUES ({marks})", rows)
