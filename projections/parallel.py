"""Work that a projector will need next, begun in other processes.

It is only ever a help. What isn't at hand the projector does itself, and so it meets any failure.
"""

import os
import signal
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")
Task = TypeVar("Task", bound=Hashable)

_AHEAD = 4  # tasks; with fewer to come, starting processes would cost more than it saves
_PROCESSES = 2  # which is enough to keep one writer busy


class _Helpers:
    def __init__(self) -> None:
        self.pool: Executor | None = None
        self.begun: dict[Hashable, Future[Any]] = {}

    def begin(self, function: Callable[[Task], object], task: Task) -> None:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        if not self.pool:
            os.environ["PYTHONSAFEPATH"] = "1"  # or they would import from the user's folder
            self.pool = ProcessPoolExecutor(_PROCESSES, get_context("spawn"), _attach)
        if (function, task) not in self.begun:
            self.begun[function, task] = self.pool.submit(function, task)


_helpers: ContextVar[_Helpers | None] = ContextVar("helpers", default=None)


@contextmanager
def allowed() -> Iterator[None]:
    """For memlog's own commands only, since a new process runs the main module again."""
    token = _helpers.set(helpers := _Helpers())
    try:
        yield
    finally:
        _helpers.reset(token)
        if helpers.pool:
            helpers.pool.shutdown(cancel_futures=True)


def ready(function: Callable[[Task], T], task: Task, coming: Iterable[Task]) -> T | None:
    """The result for this task, if it was begun earlier. Those that are coming are begun now."""
    if helpers := _helpers.get():
        with suppress(Exception):
            following = list(islice(coming, _AHEAD))
            for each in following if helpers.pool or len(following) == _AHEAD else ():
                helpers.begin(function, each)
            result: T = helpers.begun.pop((function, task)).result()
            return result
    return None


def _attach() -> None:
    """A helper ends with its parent, however that ends."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
