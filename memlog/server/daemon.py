"""What the worker and the vector process have in common: a lock, a log file, a port and a bell."""

import logging
import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from logging.handlers import RotatingFileHandler

from memlog import loopback, processes
from memlog.errors import Busy
from memlog.home import Home, write_atomically

_LOG_BYTES = 2 << 20
_CLAIM_SECONDS = 0.3  # a hook may be looking at the lock


class Daemon:
    def __init__(self, home: Home, name: str) -> None:
        self.home = home
        self.name = name
        self.token = secrets.token_hex(16)
        self._address = home.run / f"{name}.address"
        self._code = loopback.code()
        self._footing = self._look_around()

    def listen(self, port: int, on_ring: Callable[[], None]) -> socket.socket:
        """Take a TCP port, and the UDP port of that number as a bell. Raises OSError if in use."""
        for tries_left in reversed(range(1 if port else 10)):
            with ExitStack() as opened:
                listener = opened.enter_context(
                    socket.create_server(("127.0.0.1", port), backlog=256)
                )
                bell = opened.enter_context(socket.socket(type=socket.SOCK_DGRAM))
                try:
                    bell.bind(listener.getsockname())
                except OSError:
                    if tries_left:
                        continue
                    raise
                opened.pop_all()
                break
        threading.Thread(target=_answer, args=(bell, self.token, on_ring), daemon=True).start()
        return listener

    def publish(self, listener: socket.socket) -> None:
        """Let others find us. Their requests wait in the backlog until we serve them."""
        line = f"{os.getpid()} {listener.getsockname()[1]} {self.token} {self._code}\n"
        write_atomically(self._address, line.encode())

    def is_orphaned(self) -> bool:
        """Whether its home was deleted, or memlog was upgraded or removed under it."""
        return self._look_around() != self._footing

    def _look_around(self) -> tuple[int, str] | None:
        try:
            lock = (self.home.run / f"{self.name}.lock").stat()
            return lock.st_ino, loopback.code()
        except OSError:
            return None


@contextmanager
def claim(home: Home, name: str) -> Iterator[Daemon]:
    """Become the home's only process of this name. Raises Busy."""
    processes.stop_other_code(home)
    with ExitStack() as held:
        with home.create().lock(f"{name}-claim", timeout=_CLAIM_SECONDS):
            # A former one's address goes first, since under a held lock it would be believed.
            if not processes.wait_for(lambda: not processes.is_running(home, name), _CLAIM_SECONDS):
                raise Busy(f"The {name} process is running already.")
            (home.run / f"{name}.address").unlink(missing_ok=True)
            held.enter_context(home.lock(name, timeout=_CLAIM_SECONDS))
        os.umask(0o077)
        handler = RotatingFileHandler(home.logs / f"{name}.log", "a", _LOG_BYTES, 2, "utf-8")
        logging.basicConfig(
            format="%(asctime)s %(levelname)s %(name)s: %(message)s", handlers=[handler]
        )
        logging.getLogger("memlog").setLevel(logging.INFO)
        try:
            yield Daemon(home, name)
        except Exception:
            logging.getLogger("memlog").exception("The %s process failed", name)
            raise


def _answer(bell: socket.socket, token: str, on_ring: Callable[[], None]) -> None:
    while True:
        if secrets.compare_digest(bell.recv(1 << 16), token.encode()):
            _terminate()
        on_ring()


def _terminate() -> None:
    """On Windows a signal can be handled only if the process raises it itself."""
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGTERM)
    else:
        os.kill(os.getpid(), signal.SIGTERM)
