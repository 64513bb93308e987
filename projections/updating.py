"""Keeping the projections current, and rebuilding one that a reader finds damaged."""

import logging
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from memlog import problems
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections import store
from memlog.projections.follower import Damaged, Progress, follow, is_current, silently
from memlog.projections.registry import ALL, LIGHT
from memlog.text import counted

logger = logging.getLogger(__name__)

T = TypeVar("T")


def update(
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
            with problems.reported(home, name):
                if not rebuild and is_current(projection, log):
                    continue  # as it mostly is, and finding that out takes no lock
                try:
                    advance(projection, rebuild=rebuild)
                except Damaged as damage:  # in what this one is made from
                    follow(LIGHT[damage.projection](home), log, rebuild=True, progress=progress)
                    advance(projection, rebuild=rebuild)
            if projection.path == home.tables:
                _report_skipped(home)


def erase(log: EventLog, seqs: Collection[int] | None) -> None:
    """Rid every projection of what has been purged from the log."""
    for name, stored in ALL.items():
        with problems.reported(log.home, name):
            stored(log.home).erase(log, seqs)
    _report_skipped(log.home)


def _report_skipped(home: Home) -> None:
    with suppress(Damaged):  # tables of an older version, which are yet to be rebuilt
        if skipped := store.skipped(home.tables):
            told = f"Left out {counted(len(skipped), 'item')} after an error, such as {skipped[0]}."
            cure = "The log has lost nothing. After an upgrade, run `memlog replay`."
            problems.report(home, "skipped", f"{told} {cure}")
        else:
            problems.clear(home, "skipped")


def with_repair(home: Home, read: Callable[[], T]) -> T:
    """Call `read`, rebuilding any projection that it finds missing or damaged."""
    for rebuild in (False, True):  # at first, wait for whoever may be building it
        try:
            return read()
        except Damaged as damage:
            logger.warning("%s", damage)
            update(home, [damage.projection] if rebuild else LIGHT, rebuild=rebuild)
    return read()
