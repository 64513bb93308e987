"""How forgetting and purging travel.

A purge lists what its own home erased. Another home, or the server, may hold more: a second copy
of a message, or a note that drew on it. Whoever finds such events lists them in a further purge,
because nobody can trace them once their source is blank.
"""

from collections.abc import Sequence

from memlog.capture.gate import Gate
from memlog.events import Derived, Event, Message, Purged, Restored, new_event
from memlog.exchange.sync.hub import Hub
from memlog.exchange.sync.sharing import Sharing
from memlog.log.hiding import hidden_by, hidden_events
from memlog.log.rows import Row, to_row
from memlog.log.store import EventLog, Excerpt
from memlog.log.tombstones import TOMBSTONE_TYPES, Tombstones


def send(log: EventLog, hub: Hub, sharing: Sharing) -> int:
    """Those that concern a shared event. The server erases in the transaction that stores them."""
    here = list(log.of_type(*TOMBSTONE_TYPES))
    there = hub.known(event.key for event in here)
    waiting = [event for event in here if event.key not in there]
    due = (
        {e.key for e in waiting} if sharing.everything else _due(log, hub, sharing, waiting, there)
    )
    if not due:
        return 0
    with hub.writing():
        sent = hub.append(list(log.rows(keys=due)))
        _erase_on_server(hub, log.origin)
    return sent


def receive(gate: Gate, rows: Sequence[Row]) -> int:
    """For rows among which are tombstones. `purging.finish` does the erasing."""
    log = gate.log
    with log.home.lock("purge"):  # or the worker might erase before we have looked
        received = gate.receive(rows)
        purged = log.tombstones().purged
        hidden = log.outlines(keys=hidden_events(log, purged), blank=False)
        if left := {row.key for row in hidden}:
            log.home.purged.unlink(missing_ok=True)  # a restored log needs it again
        if unlisted := left - purged.keys:
            gate.record(_purge_of(unlisted))
    return received


def _due(
    log: EventLog, hub: Hub, sharing: Sharing, waiting: Sequence[Event], there: set[str]
) -> set[str]:
    if not waiting:
        return set()
    covered = list(log.outlines(keys=hidden_by(log, *waiting)))
    on_server = hub.known(row.key for row in covered)
    shared = [row for row in covered if row.key in on_server or sharing.includes(row)]
    due = {e.key for e in waiting if any(map(Tombstones.of([e], log.origin).covers, shared))}
    return due | {
        event.key
        for event in waiting
        if isinstance(event.body, Restored | Purged)
        and not (there | due).isdisjoint(event.body.tombstones)
    }


def _erase_on_server(hub: Hub, origin: str) -> None:
    with Excerpt(hub.of_type(*TOMBSTONE_TYPES)) as excerpt:
        purged = Tombstones.purged(excerpt.events(), origin)
    if not purged:
        return
    covered = hub.covered(purged)
    with Excerpt(hub.in_sessions(Message, covered.values()) + hub.of_type(Derived)) as excerpt:
        doomed = {*covered, *hidden_events(excerpt, Tombstones({*covered, *purged.keys}))}
    if doomed:
        hub.blank(doomed)
    if unlisted := doomed - purged.keys:
        hub.append([to_row(_purge_of(unlisted))._replace(origin=origin)])


def _purge_of(keys: set[str]) -> Event:
    return new_event(Purged(tombstones=(), keys=tuple(sorted(keys))))
