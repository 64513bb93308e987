"""Reading and changing the memory from any process, whether or not a worker is running."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from memlog import locks, processes
from memlog.capture import spool
from memlog.capture.gate import Gate, open_gate
from memlog.capture.ingest import drain_spool, ingest
from memlog.capture.looking import look_where_due
from memlog.errors import FAILURES, Busy
from memlog.home import Home
from memlog.projections.registry import TABLES
from memlog.projections.store import open_tables
from memlog.projections.updating import update, with_repair

T = TypeVar("T")

_READER_PATIENCE = 2.0  # seconds, for the spool and again for the projections


def when_current(home: Home, reading: Callable[[], T], names: Iterable[str] = TABLES) -> T:
    """Call `reading` once the projections are current. Failing that, stale ones answer."""
    with suppress(*FAILURES), locks.waiting_at_most(_READER_PATIENCE):
        if spool.waiting(home):
            ingest(home)
    with suppress(*FAILURES):
        update(home, names, patience=_READER_PATIENCE)
        if look_where_due(home):
            update(home, names, patience=_READER_PATIENCE)
    return with_repair(home, reading)


def read(home: Home, query: Callable[[sqlite3.Connection], T]) -> T:
    """Call `query` on one snapshot of the tables, once they are current."""
    return when_current(home, partial(on_snapshot, home, query))


def read_as_is(home: Home, query: Callable[[sqlite3.Connection], T]) -> T:
    """The same without waiting, for the worker, which keeps the tables current anyway."""
    return with_repair(home, partial(on_snapshot, home, query))


def on_snapshot(home: Home, query: Callable[[sqlite3.Connection], T]) -> T:
    with open_tables(home.tables) as db:
        db.execute("BEGIN")
        return query(db)


@contextmanager
def writing(home: Home) -> Iterator[Gate]:
    """For a change that must show at once: the tables are current before it and after it."""
    with open_gate(home) as gate:
        with suppress(Busy):
            drain_spool(gate)
        update(home, TABLES)
        yield gate
    update(home, TABLES)
    processes.wake(home, processes.WORKER)
