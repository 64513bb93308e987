"""Making an edit and taking it back."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from memlog import access
from memlog.capture.gate import Gate
from memlog.events import EditUndone, Event, new_event
from memlog.home import Home
from memlog.projections.store import open_tables


@contextmanager
def editing(home: Home) -> Iterator[tuple[Gate, sqlite3.Connection]]:
    with access.writing(home) as gate, open_tables(home.tables) as db:
        yield gate, db


def undo(gate: Gate, edits: Iterable[Event]) -> None:
    """The tables are then as if they had never been made."""
    gate.record(*(new_event(EditUndone(e.key), session=e.session, place=e.place) for e in edits))
