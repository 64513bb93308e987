"""Memories that `memlog forget` or the dashboard hid. The tables know nothing of them."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from memlog.curation.forgetting import restorable
from memlog.events import Forgotten, MemoryRemembered, Place
from memlog.log.store import EventLog
from memlog.recall.records.projects import project_of


class Hidden(NamedTuple):
    tombstone: str  # its key
    memory: MemoryRemembered
    place: Place | None
    project_id: str | None  # None if nothing else is known of its project
    project: str


def hidden_memories(db: sqlite3.Connection, log: EventLog, name: str) -> Iterator[Hidden]:
    """Only where the tombstone hides nothing else, which would come back with the memory."""
    for tombstone in restorable(log):
        body = tombstone.body
        if not isinstance(body, Forgotten) or body.sessions or body.stretches or body.between:
            continue
        events = list(log.events(keys=body.keys))
        values = [e.body for e in events if isinstance(e.body, MemoryRemembered)]
        if (
            not values
            or len(values) < len(events)
            or any(each.name.strip() != name.strip() for each in values)
        ):
            continue
        if not (place := events[-1].place):
            yield Hidden(tombstone.key, values[-1], None, "", "")
        elif project := project_of(db, place):
            yield Hidden(tombstone.key, values[-1], place, project.id, project.name)
        else:
            yield Hidden(tombstone.key, values[-1], place, None, place.name or place.path)
