"""Reaching the vector process, and starting it when it is needed."""

import os
import time
from contextlib import suppress

import msgspec

from memlog import locks, loopback, problems, processes
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.processes import VECTORS

_FIRST_DELAY = 5.0  # time enough to come up
_MAX_DELAY = 900.0


def ask(home: Home, path: str, request: object, seconds: float) -> bytes | None:
    """None if it can't answer in time. Nothing else depends on it, so that is no error."""
    if why_no_vectors():
        return None
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        if processes.find(home, VECTORS):
            answer = processes.ask(home, VECTORS, path, msgspec.json.encode(request), left)
            if answer is not None or locks.suspended_holder(home.run, VECTORS):
                return answer
        elif ensure_running(home) and (VECTORS in problems.current(home) or _attempts(home)[0] > 1):
            return None  # it keeps failing, and waiting would only slow every search
        time.sleep(0.02)
    return None


def ask_if_running(home: Home, path: str, request: object, seconds: float) -> bytes | None:
    """Ask once. If it isn't running, start it for the next time."""
    if address := processes.find(home, VECTORS):
        return loopback.post(address, path, msgspec.json.encode(request), seconds)
    ensure_running(home)
    return None


def ensure_running(home: Home, *, insist: bool = False) -> float:
    """Wake it or start it. One that keeps failing is started ever more rarely, unless we `insist`.

    Returns 0, or the seconds until it may be started again.
    """
    if why_no_vectors():
        return _MAX_DELAY
    if processes.wake(home, VECTORS) or processes.is_running(home, VECTORS):
        return 0
    count, age = _attempts(home)
    if (
        count
        and not insist
        and (wait := min(_FIRST_DELAY * 2 ** min(count - 1, 10), _MAX_DELAY) - age) > 0
    ):
        return wait
    with suppress(OSError):
        (home.create().run / "vectors.attempts").write_bytes(b"." * (count + 1))
        processes.start(home, "memlog.server.vector_process")
    return 0


def await_start(home: Home) -> None:
    """A process that was started a moment ago holds no lock yet, and would be overlooked."""
    count, age = _attempts(home)
    if count and VECTORS not in problems.current(home):
        processes.wait_for(lambda: processes.is_running(home, VECTORS), _FIRST_DELAY - age)


def note_success(home: Home) -> None:
    (home.run / "vectors.attempts").unlink(missing_ok=True)


def _attempts(home: Home) -> tuple[int, float]:
    """How many starts since it last worked, and how many seconds ago the last was."""
    try:
        stat = os.stat(home.run / "vectors.attempts")
    except OSError:
        return 0, 0
    return stat.st_size, abs(time.time() - stat.st_mtime)
