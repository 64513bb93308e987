"""The one loop that brings any projection up to date."""

import logging
import shutil
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple, Protocol

from memlog import database
from memlog.errors import MemlogError
from memlog.log.store import EventLog, Position

logger = logging.getLogger(__name__)

_OUTDATED = "it is outdated"

Progress = Callable[[str, int], None]  # a projection's name, and the seq that it has reached


class Stamp(NamedTuple):
    """What a projection commits together with its output."""

    version: int
    basis: str  # what else it was built with, such as a model; a change here also rebuilds it
    position: Position


class Damaged(MemlogError):
    def __init__(self, projection: str, cause: object) -> None:
        super().__init__(f"The {projection} projection is damaged ({cause}). Run `memlog replay`.")
        self.projection = projection


class Stored(Protocol):
    """What any process can do with any projection."""

    def stamp(self) -> Stamp | None:
        """None if it hasn't been built. Like a projection's other methods, raises Damaged."""

    def verify(self) -> None:
        """Read all of it, for damage that no reader has met yet."""

    def erase(self, log: EventLog, seqs: Collection[int] | None) -> None:
        """After a purge, leave no byte on disk of what the log no longer holds.

        `seqs` are of all events in the sessions that lost any, or None if that isn't known.
        """


class Projection(Stored, Protocol):
    name: str
    version: int
    lock: str  # the name of the lock that its writer holds
    path: Path  # the file or folder that holds all of it

    def basis(self) -> str:
        """What it would be built with now."""

    def advance(self, log: EventLog) -> Position | None:
        """Commit one batch with its position, and return that. None if there was nothing to do."""

    def rebuild(self, log: EventLog, progress: Progress) -> None:
        """Build it beside the old one, which keeps answering, and swap at the end."""

    def differences(self, log: EventLog, progress: Progress) -> list[str]:
        """How it differs from a rebuild up to its own position. Changes nothing."""

    def verify(self) -> None:
        self.stamp()

    def erase(self, log: EventLog, seqs: Collection[int] | None) -> None:
        with log.home.lock(self.lock):
            delete(self.path)
            self.rebuild(log, silently)


def delete(path: Path) -> None:
    """A folder, or a file with what SQLite may keep beside it."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        database.delete(path)


def silently(name: str, seq: int) -> None:
    pass


def follow(
    projection: Projection,
    log: EventLog,
    *,
    rebuild: bool = False,
    patience: float = -1,
    deadline: float | None = None,
    progress: Progress = silently,
) -> None:
    """Bring it to the head, rebuilding it first if it must be.

    Raises Busy if another writer keeps it for `patience` seconds. A caller with a `deadline`, on
    the monotonic clock, is in a hurry: stop there, and leave an outdated projection to answer.
    """
    with log.home.lock(projection.lock, patience):
        try:
            reason = _why_rebuild(projection, log)
            if reason == _OUTDATED and deadline is not None:
                return
            if reason or rebuild:
                logger.info("Building %s: %s", projection.name, reason or "asked to")
                projection.rebuild(log, progress)
            while position := projection.advance(log):
                progress(projection.name, position.seq)
                if deadline is not None and time.monotonic() > deadline:
                    break
        except Damaged as damage:
            if damage.projection != projection.name:
                raise
            logger.warning("%s", damage)
            projection.rebuild(log, progress)


def is_current(projection: Projection, log: EventLog) -> bool:
    try:
        return projection.stamp() == (projection.version, projection.basis(), log.head())
    except Damaged:
        return False


def _why_rebuild(projection: Projection, log: EventLog) -> str:
    stamp = projection.stamp()
    if stamp is None:
        return "it is missing"
    if (stamp.version, stamp.basis) != (projection.version, projection.basis()):
        return _OUTDATED
    if not log.holds(stamp.position):
        return "the log was restored from a backup"
    return ""
