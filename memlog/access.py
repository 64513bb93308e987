"""Reading and changing the memory from any process, whether or not a worker is running."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from memlog import processes
from memlog.capture import spool
from memlog.capture.gate import Gate, open_gate
from memlog.capture.ingest import drain_spool, ingest
from memlog.errors import FAILURES, Busy
from memlog.home import Home
from memlog.projections.updating import update, with_repair

T = TypeVar("T")

_READER_PATIENCE = 2.0


def when_current(
    home: Home, read: Callable[[], T], names: Iterable[str] = ("tables", "summaries")
) -> T:
    """Call `read` on projections that are as current as can be. Failing that, stale ones answer."""
    with suppress(*FAILURES):
        if spool.waiting(home):
            ingest(home)
    with suppress(*FAILURES):
        update(home, names, patience=_READER_PATIENCE)
    return with_repair(home, read)


@contextmanager
def writing(home: Home) -> Iterator[Gate]:
    """For a change that must show at once: the tables are current before it and after it."""
    with open_gate(home) as gate:
        with suppress(Busy):
            drain_spool(gate)
        update(home, ("tables", "summaries"))
        yield gate
    update(home, ("tables", "summaries"))
    processes.wake(home, processes.WORKER)
