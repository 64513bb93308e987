"""Moving what is new along: from the spool to the log, and from the log to the projections."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from memlog import problems, processes
from memlog.capture import spool
from memlog.capture.gate import Gate, open_gate
from memlog.capture.healing import heal
from memlog.capture.ingest import drain_spool
from memlog.errors import Busy, MemlogError
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections.follower import Damaged, Progress, follow, is_current, silently
from memlog.projections.registry import LIGHT

logger = logging.getLogger(__name__)

T = TypeVar("T")

FAILURES = (MemlogError, OSError, sqlite3.Error)  # of the surroundings, and so no bugs
_READER_PATIENCE = 2.0


@contextmanager
def reported(home: Home, topic: str) -> Iterator[None]:
    """Keep `problems` true to how this went."""
    try:
        yield
    except Busy:
        raise
    except FAILURES as error:
        cure = ". Check the disk, then run `memlog doctor`."
        problems.report(
            home, topic, str(error) if isinstance(error, MemlogError) else f"{error}{cure}"
        )
        raise
    problems.clear(home, topic)


def ingest(home: Home, *, recent: int = 0) -> int:
    """Drain the spool, and read the transcripts that are due and the `recent` ones."""
    with reported(home, problems.CAPTURE), open_gate(home) as gate:
        return drain_spool(gate) + heal(gate, recent=recent)


def project(
    home: Home,
    names: Iterable[str] = LIGHT,
    *,
    rebuild: bool = False,
    patience: float = -1,
    deadline: float | None = None,
    progress: Progress = silently,
) -> None:
    """Bring projections to the head of the log. See `follow`."""
    with EventLog(home.create()) as log:
        advance = partial(follow, log=log, patience=patience, deadline=deadline, progress=progress)
        for name in names:
            projection = LIGHT[name](home)
            with reported(home, name):
                if not rebuild and is_current(projection, log):
                    continue  # as it mostly is, and finding that out takes no lock
                try:
                    advance(projection, rebuild=rebuild)
                except Damaged as damage:  # in what this one is made from
                    follow(LIGHT[damage.projection](home), log, rebuild=True, progress=progress)
                    advance(projection, rebuild=rebuild)


def mended(home: Home, read: Callable[[], T]) -> T:
    """Call `read`, rebuilding any projection that it finds missing or damaged."""
    for rebuild in (False, True):  # at first, wait for whoever may be building it
        try:
            return read()
        except Damaged as damage:
            logger.warning("%s", damage)
            project(home, [damage.projection] if rebuild else LIGHT, rebuild=rebuild)
    return read()


def freshly(home: Home, read: Callable[[], T], names: Iterable[str] = ("tables", "summaries")) -> T:
    """Call `read` on projections that are as current as can be. Failing that, stale ones answer."""
    with suppress(*FAILURES):
        if spool.waiting(home):
            ingest(home)
    with suppress(*FAILURES):
        project(home, names, patience=_READER_PATIENCE)
    return mended(home, read)


@contextmanager
def writing(home: Home) -> Iterator[Gate]:
    """For a change that must show at once: the tables are current before it and after it."""
    with open_gate(home) as gate:
        with suppress(Busy):
            drain_spool(gate)
        project(home, ("tables", "summaries"))
        yield gate
    project(home, ("tables", "summaries"))
    processes.wake(home, processes.WORKER)
