"""Locks between processes. Every wait for one ends, and names who kept it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from memlog.errors import Busy

if TYPE_CHECKING:
    from filelock import BaseFileLock

_GLANCE = 0.1  # seconds between looks at the holder
_IDLE = 20.0  # for a holder that uses no CPU
_LONGEST = 900.0  # for one that does, as in a rebuild

_deadline = ContextVar("deadline", default=float("inf"))


@contextmanager
def held(folder: Path, name: str, timeout: float = -1) -> Iterator[None]:
    """Raises Busy after `timeout`, or sooner if the holder is getting nowhere."""
    import filelock  # slow to import, and readers take no lock

    lock, note = filelock.FileLock(folder / f"{name}.lock", mode=0o600), folder / f"{name}.holder"
    _acquire(lock, note, _LONGEST if timeout < 0 else timeout)
    try:
        with suppress(OSError):
            note.write_text(str(os.getpid()))
        yield
    finally:
        with suppress(OSError):
            note.unlink()
        lock.release()


@contextmanager
def waiting_at_most(seconds: float) -> Iterator[None]:
    """For all locks together that this thread wants within."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def suspended_holder(folder: Path, name: str = "*") -> str:
    """A sentence about a process that was suspended with this lock, or with any; or else ""."""
    for note in folder.glob(f"{name}.holder"):
        pid, _, is_suspended = _holder(note)
        if is_suspended:
            return f"Process {pid} is suspended: `kill -CONT {pid}` lets it go on."
    return ""


def _acquire(lock: "BaseFileLock", note: Path, seconds: float) -> None:
    deadline = min(time.monotonic() + seconds, _deadline.get())
    last_seen, last_change = None, time.monotonic()
    while True:
        with suppress(TimeoutError):
            lock.acquire(min(max(deadline - time.monotonic(), 0), _GLANCE), poll_interval=0.01)
            return
        pid, _, is_suspended = seen = _holder(note)
        if seen != last_seen:
            last_seen, last_change = seen, time.monotonic()
        if is_suspended or time.monotonic() >= min(deadline, last_change + _IDLE):
            cure = suspended_holder(note.parent, note.stem if pid else "*") or "Try again."
            who = f"Process {pid}" if pid else "Another memlog process"
            raise Busy(f"{who} holds the {note.stem} lock. {cure}")


def _holder(note: Path) -> tuple[int, float, bool]:
    """Its pid, its CPU seconds, and whether it is suspended."""
    import psutil

    with suppress(OSError, ValueError, OverflowError, psutil.Error):
        process = psutil.Process(int(note.read_bytes()))
        return process.pid, sum(process.cpu_times()[:2]), process.status() == psutil.STATUS_STOPPED
    return 0, 0, False
