"""The worker: it ingests, keeps the projections current, and serves HTTP on loopback."""

import logging
import os
import socket
from collections.abc import Callable
from contextlib import suppress

from memlog import __version__, problems, processes
from memlog.capture.hook import STARTING
from memlog.errors import Busy, MemlogError
from memlog.home import Home
from memlog.server.daemon import Daemon, claim

logger = logging.getLogger("memlog.worker")


def run_worker(
    home: Home, *, any_port: bool = False, on_start: Callable[[int], None] | None = None
) -> None:
    """Serve until stopped. With `any_port`, a taken port is reported and another one used."""
    with claim(home, processes.WORKER) as daemon:
        # Only now, so that a second worker, which finds the lock taken, doesn't pay for these.
        from memlog.server.app import create_app
        from memlog.server.pipeline import Pipeline
        from memlog.server.serving import Server

        def still_wanted() -> bool:
            if daemon.is_orphaned():
                server.stop()
            return not server.is_stopping

        pipeline = Pipeline(home, still_wanted)
        server = Server(create_app(home, daemon.token, pipeline))
        listener = _listen(daemon, pipeline.wake, any_port)
        daemon.publish(listener)
        (home.path / STARTING).unlink(missing_ok=True)
        port = listener.getsockname()[1]
        logger.info("memlog %s serves port %d as process %d", __version__, port, os.getpid())
        if on_start:
            on_start(port)
        pipeline.start()
        server.run(listener)


def _listen(daemon: Daemon, on_ring: Callable[[], None], any_port: bool) -> socket.socket:
    from memlog.settings import load_settings

    problems.clear(daemon.home, "port")
    try:
        port = load_settings(daemon.home).worker_port
    except MemlogError:
        if not any_port:
            raise
        return daemon.listen(0, on_ring)  # ingest reports the settings, and context still answers
    try:
        return daemon.listen(port, on_ring)
    except OSError as error:
        trouble = (
            f"Port {port} is taken ({os.strerror(error.errno or 0)}). Stop what uses it "
            f"(claude-mem's worker does), or set WORKER_PORT in {daemon.home.settings}; "
            "then run `memlog worker stop` and `start`."
        )
        if not any_port:
            raise MemlogError(trouble) from None
        logger.warning("%s", trouble)
        problems.announce(daemon.home, "port", f"{trouble} Capture and context go on meanwhile.")
        return daemon.listen(0, on_ring)


if __name__ == "__main__":
    with suppress(Busy):
        run_worker(Home(), any_port=True)
