"""How the worker stands, the doctor's findings, and rebuilding."""

import threading
from dataclasses import dataclass, field

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.admin import doctor, replaying
from memlog.admin.status import status
from memlog.errors import FAILURES, Busy
from memlog.home import Home
from memlog.server.web import as_json, home_of, with_body

_starting = threading.Lock()


class Projections(BaseModel):
    names: list[str] = []  # with none, all


@dataclass
class Rebuild:
    """It runs in a thread of its own, so it outlasts the tab that asked for it."""

    names: list[str]
    running: bool = True
    reached: dict[str, int] = field(default_factory=dict)  # each projection's position so far
    error: str = ""

    def run(self, home: Home) -> None:
        try:
            replaying.replay(home, self.names, self.reached.__setitem__)
        except Exception as error:
            self.error = str(error)
            if not isinstance(error, FAILURES):
                raise
        finally:
            self.running = False


def health(request: Request) -> Response:
    return as_json({"status": status(home_of(request)), "rebuild": _last_rebuild(request)})


def examine(request: Request) -> Response:
    return as_json(doctor.examine(home_of(request)))


@with_body(Projections)
def rebuild(request: Request, body: Projections) -> Rebuild:
    started = Rebuild(replaying.chosen_projections(body.names))
    with _starting:
        if (last := _last_rebuild(request)) and last.running:
            raise Busy("A rebuild is running. Wait until it is done.")
        request.app.state.rebuild = started
    threading.Thread(target=started.run, args=(home_of(request),), daemon=True).start()
    return started


def _last_rebuild(request: Request) -> Rebuild | None:
    return getattr(request.app.state, "rebuild", None)


ROUTES = [
    Route("/health", health),
    Route("/doctor", examine, methods=["POST"]),  # it fires the hooks, so it is no mere read
    Route("/rebuild", rebuild, methods=["POST"]),
]
