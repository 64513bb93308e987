"""Finding, waking and stopping memlog's background processes: one of each kind for a home.

Each holds a lock for as long as it lives, and publishes its address beside it. An address counts
only while the lock is held, so neither a reused pid nor a stranger on the port is ever believed.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from memlog import locks, loopback
from memlog.errors import MemlogError
from memlog.home import Home

WORKER = "worker"
VECTORS = "vectors"


class Address(NamedTuple):
    pid: int
    port: int
    token: str


def find(home: Home, name: str) -> Address | None:
    found = loopback.find(str(home.path), name)
    return Address(*found) if found else None


def is_running(home: Home, name: str) -> bool:
    """True a moment before `find` has an address for it."""
    return loopback.is_running(str(home.path), name)


def is_taken(port: int) -> bool:
    import socket  # which a search is spared

    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return True
    return False


def wake(home: Home, name: str) -> bool:
    if address := find(home, name):
        loopback.ring(address.port)
    return bool(address)


def ask(home: Home, name: str, path: str, body: bytes, seconds: float) -> bytes | None:
    """None if it isn't running, is suspended, or gives no answer in time."""
    if not (address := find(home, name)):
        return None
    answers: list[bytes | None] = []
    asking = threading.Thread(
        target=lambda: answers.append(loopback.post(address, path, body, seconds)), daemon=True
    )
    asking.start()
    while True:
        asking.join(0.2)
        if not asking.is_alive() or locks.suspended_holder(home.run, name):
            return next(iter(answers), None)


def start(home: Home, module: str) -> int:
    return loopback.start_detached(str(home.create().path), module)


def stop(home: Home, name: str) -> bool:
    """Returns whether it was running. A process that hangs is killed, which loses nothing."""
    wait_for(lambda: find(home, name) or not is_running(home, name), 10)
    if not (address := find(home, name)):
        return False
    if os.name == "nt":  # where any signal is a kill
        loopback.ring(address.port, address.token.encode())
        if wait_for(lambda: find(home, name) != address, 5):
            return True
    for sign, seconds in ((signal.SIGTERM, 5), (getattr(signal, "SIGKILL", signal.SIGTERM), 10)):
        with suppress(ProcessLookupError):
            os.kill(address.pid, sign)
        if wait_for(lambda: find(home, name) != address, seconds):
            return True
    raise MemlogError(f"The {name} process ({address.pid}) won't stop. End it by hand.")


def stop_other_code(home: Home) -> None:
    """One version serves a home."""
    for name in (WORKER, VECTORS):
        if loopback.runs_other_code(str(home.path), name):
            stop(home, name)


def wait_for(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
