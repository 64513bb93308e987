"""Projecting in a second process, close behind one that appends a great deal."""

import gc
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memlog import loopback
from memlog.home import Home
from memlog.projections import updating

_FIRST_ROUND = 0.5  # seconds. Rounds grow, since each has a fixed cost.
_LONGEST_ROUND = 8.0
_PAUSE = 0.1


@contextmanager
def trailing(home: Home) -> Iterator[None]:
    """The caller must still update the projections afterwards, and so meets any failure."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,  # whose end stops it, however the caller ends
        stderr=subprocess.DEVNULL,
        env=loopback.child_environment(str(home.path)),
        creationflags=loopback.NO_WINDOW,
    ):
        yield


def _trail(home: Home) -> None:
    caller = threading.Thread(target=os.read, args=(sys.stdin.fileno(), 1), daemon=True)
    caller.start()
    seconds = _FIRST_ROUND
    while caller.is_alive():
        updating.update(home, deadline=time.monotonic() + seconds)
        seconds = min(2 * seconds, _LONGEST_ROUND)
        caller.join(_PAUSE)


if __name__ == "__main__":
    gc.set_threshold(20_000)
    _trail(Home())
