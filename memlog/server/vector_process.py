"""The only process that opens Chroma. It is heavy, may crash, and stops when idle."""

import secrets
import signal
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TYPE_CHECKING, Any

import msgspec

from memlog import problems
from memlog.errors import Busy, MemlogError
from memlog.home import Home
from memlog.processes import VECTORS
from memlog.server.daemon import Daemon, claim

if TYPE_CHECKING:
    from memlog.server.vector_service import VectorService


def run_vectors(home: Home, *, stay: bool = False) -> None:
    """Until it has been idle for a while, or with `stay` until it is stopped."""
    with claim(home, VECTORS) as daemon:
        woken = threading.Event()
        listener = daemon.listen(0, woken.set)
        daemon.publish(listener)  # questions wait in the backlog while the model loads
        try:
            from memlog.projections.vectors.models import WEIGHTS, model_file
            from memlog.settings import load_settings

            model_file(load_settings(home).embedding_model, *WEIGHTS)  # before paying for Chroma
            from memlog.server.vector_service import VectorService

            service = VectorService(daemon, woken)
            signal.signal(signal.SIGTERM, lambda *_: service.stop())
            server = ThreadingHTTPServer(
                listener.getsockname(), _handler(daemon, service), bind_and_activate=False
            )
            server.socket.close()
            server.socket = listener
            threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
            service.run(stay)
        except Exception as error:
            unexpected = (
                f"The vector process failed ({error}). Check EMBEDDING_MODEL, and see {home.logs}."
            )
            problems.report(
                home, VECTORS, str(error) if isinstance(error, MemlogError) else unexpected
            )
            raise


def _handler(daemon: Daemon, service: "VectorService") -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            answer = None
            if secrets.compare_digest(
                self.headers.get("Authorization", "").encode(), f"Bearer {daemon.token}".encode()
            ):
                answer = service.answer(
                    self.path, self.rfile.read(int(self.headers["Content-Length"]))
                )
            self.send_response(503 if answer is None else 200)
            self.end_headers()
            self.wfile.write(msgspec.json.encode(answer))

        def log_message(self, format: str, *args: Any) -> None:
            pass

    return Handler


if __name__ == "__main__":
    with suppress(Busy):
        run_vectors(Home())
