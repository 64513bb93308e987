"""Catching up, rebuilding and checking, with the vectors and their process included."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress

import msgspec

from memlog import locks, loopback, problems, processes
from memlog.capture.ingest import ingest, ingest_everything
from memlog.capture.looking import look_where_due
from memlog.curation import purging
from memlog.errors import FAILURES, Busy, MemlogError
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.processes import VECTORS
from memlog.projections import store, updating
from memlog.projections.follower import Damaged, Progress, silently
from memlog.projections.generations import Generations
from memlog.projections.registry import LIGHT, NAMES
from memlog.projections.vectors import client as vector_client
from memlog.projections.vectors import ledger

REBUILD_REQUEST = "vectors.rebuild"  # a file in run/, which the vector process deletes when done
_STARTS = 3
_START_SECONDS = 30


def catch_up(home: Home, progress: Progress = silently, names: Collection[str] = NAMES) -> None:
    """Returns when the projections are at the log's head. Raises if one can't get there."""
    ingest_everything(home)
    purging.finish(home)
    updating.update(home, progress=progress)
    if look_where_due(home):
        updating.update(home)
    processes.wake(home, processes.WORKER)
    if VECTORS in names and not why_no_vectors():
        _await_vectors(home, progress)


def replay(home: Home, names: Sequence[str] = (), progress: Progress = silently) -> list[str]:
    """Rebuild these projections, or all, and return their names."""
    chosen = chosen_projections(names)
    with suppress(*FAILURES):
        ingest(home)
    for name in LIGHT:
        updating.update(home, [name], rebuild=name in chosen, progress=progress)
    if VECTORS in chosen:
        (home.run / REBUILD_REQUEST).touch()
        _await_vectors(home, progress)
    processes.wake(home, processes.WORKER)
    return chosen


def check(
    home: Home, names: Sequence[str] = (), progress: Progress = silently
) -> dict[str, list[str]]:
    """How each projection differs from a rebuild. An index first takes in what it lags by."""
    found = {}
    for name in chosen_projections(names):
        try:
            found[name] = _check_vectors(home) if name == VECTORS else _check(home, name, progress)
        except Damaged as damage:
            found[name] = [str(damage)]
    return found


def _check(home: Home, name: str, progress: Progress) -> list[str]:
    projection = LIGHT[name](home)
    with EventLog(home.create()) as log, home.lock(projection.lock):
        if not (stamp := projection.stamp()):
            return ["It has not been built."] if log.count() else []
        if (stamp.version, stamp.basis) != (projection.version, projection.basis()):
            return ["Another version of memlog built it."]
        if not log.holds(stamp.position):
            return ["It holds events that the log doesn't."]
        return projection.differences(log, progress)


def _check_vectors(home: Home) -> list[str]:
    """Their process mends what it can't open, so a new generation is the sign of damage."""
    before = Generations(home.chroma).current()
    _await_vectors(home, silently)
    if before and Generations(home.chroma).current() != before:
        return ["It was damaged or outdated, and has been rebuilt."]
    if (answer := vector_client.ask(home, "/check", None, 3600)) is None:
        raise MemlogError("The vector process did not answer. See `memlog status`.")
    return msgspec.json.decode(answer, type=list[str])


def chosen_projections(names: Sequence[str]) -> list[str]:
    names = ["tables" if name == "summaries" else name for name in names]  # which they are part of
    if unknown := [name for name in names if name not in NAMES]:
        raise MemlogError(f"There is no projection {unknown[0]!r}. Choose from {', '.join(NAMES)}.")
    if VECTORS in names and why_no_vectors():
        raise MemlogError(why_no_vectors())
    return [name for name in NAMES if name in (names or (LIGHT if why_no_vectors() else NAMES))]


def _await_vectors(home: Home, progress: Progress) -> None:
    with store.open_tables(home.tables) as db:
        goal = store.position_of(db, "tables").seq
    for _ in range(_STARTS):
        problems.clear(home, VECTORS)
        vector_client.ensure_running(home, insist=True)
        processes.wait_for(
            lambda: processes.find(home, VECTORS) or VECTORS in problems.current(home),
            _START_SECONDS,
        )
        while address := processes.find(home, VECTORS):
            if loopback.post(address, "/settled", b"", 2) is not None:
                progress(VECTORS, goal)
                return
            if suspended := locks.suspended_holder(home.run, VECTORS):
                raise Busy(f"The vector process doesn't answer. {suspended}")
            held, owed = ledger.progress(home)
            progress(VECTORS, goal * held // max(held + owed, 1))
            time.sleep(0.05)
        if problem := problems.current(home).get(VECTORS):
            raise MemlogError(problem)
    raise MemlogError(f"The vector process keeps ending. See {home.logs / 'vectors.log'}.")
