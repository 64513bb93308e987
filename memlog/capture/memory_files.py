"""Knowing a memory file of Claude Code's again, once its name has been purged from the log."""

import hashlib
import os
from collections.abc import Container, Iterator

from memlog.agents.claude_code.files import NAME
from memlog.events import MemoryRemembered, Place
from memlog.log.rows import Row, to_row
from memlog.log.store import EventLog

KEY = f"{NAME}:memory-"
_ID = "/id"


def id_of(place: Place, name: str) -> str:
    """Stored as the event's turn, which outlasts a purge and so must not spell the path."""
    return hashlib.sha256(os.fsencode(f"{place.path}/{name}")).hexdigest()[:12]


def missing_ids(log: EventLog, keys: Container[str]) -> Iterator[Row]:
    """Format 2 stored none, so before these events are blanked, each gets a row that has it."""
    for event in log.events(kinds=[MemoryRemembered], key_prefix=KEY, origin=log.origin):
        assert isinstance(event.body, MemoryRemembered)
        if event.key in keys and event.place and not event.turn:
            id_ = id_of(event.place, event.body.name)
            yield to_row(event).blank()._replace(seq=0, key=event.key + _ID, turn=id_)


def last_version(log: EventLog, id_: str, inode: int) -> list[Row]:
    """If there is one. Only its inode tells what was purged before it could be given an id."""
    rows = list(log.outlines(kinds=[MemoryRemembered], key_prefix=KEY, origin=log.origin))
    ids = {row.key.removesuffix(_ID): row.turn for row in rows if row.turn}

    def is_its(row: Row) -> bool:
        if row.key in ids:
            return ids[row.key] == id_
        return row.payload is None and row.key.startswith(f"{KEY}{inode}-")

    return [row for row in rows if not row.key.endswith(_ID) and is_its(row)][-1:]
