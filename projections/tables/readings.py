"""The rules' readings of the next batches, made in other processes while one batch is written."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from memlog.events import ReplyGiven, ToolCalled
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections.rules import Closing, Reading, read_call, read_reply

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Readings = dict[int, Reading | Closing]  # by seq

_AHEAD = 4  # batches; with fewer to go, starting processes would cost more than it saves


class _Readers:
    def __init__(self) -> None:
        self._pool: Executor | None = None
        self._begun: dict[tuple[int, int], Future[Readings]] = {}

    def take(self, log: EventLog, after: int, through: int, goal: int) -> Readings:
        begun, size = self._begun.pop((after, through), None), through - after
        if self._pool or goal - through >= _AHEAD * size:
            for start in range(through, goal - size + 1, size)[:_AHEAD]:
                if (span := (start, start + size)) not in self._begun:
                    self._begun[span] = self._started().submit(_read, log.home.path, *span)
        return begun.result() if begun else {}

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _started(self) -> "Executor":
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        self._pool = self._pool or ProcessPoolExecutor(2, get_context("spawn"), _end_with_parent)
        return self._pool


_readers: ContextVar[_Readers | None] = ContextVar("readers", default=None)


@contextmanager
def reading_ahead() -> Iterator[None]:
    """For memlog's own commands only, since a new process runs the main module again."""
    token = _readers.set(readers := _Readers())
    try:
        yield
    finally:
        _readers.reset(token)
        readers.close()


def of_batch(log: EventLog, after: int, through: int, goal: int) -> Readings:
    """As many as are at hand. The writer makes the others itself, and so meets any failure."""
    with suppress(Exception):
        if readers := _readers.get():
            return readers.take(log, after, through, goal)
    return {}


def _read(home: Path, after: int, through: int) -> Readings:
    readings: Readings = {}
    with EventLog(Home(home)) as log:
        for event in log.events(after=after, through=through):
            match event.body:
                case ToolCalled() as call:
                    readings[event.seq] = read_call(call, event.place)
                case ReplyGiven(text=text):
                    readings[event.seq] = read_reply(text)
    return readings


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
