"""A sync from start to end, for the command and for the worker."""

from contextlib import suppress

from msgspec import Struct

from memlog import problems, processes
from memlog.capture.gate import open_gate
from memlog.capture.ingest import ingest_everything
from memlog.curation import purging
from memlog.errors import FAILURES, MemlogError
from memlog.exchange.importers import importing
from memlog.home import Home
from memlog.projections.follower import Progress, silently

TOPIC = "sync"


class Synced(Struct, frozen=True):
    sent: int
    received: int
    projects: tuple[str, ...]  # SYNC_PROJECTS
    unknown: tuple[str, ...]  # those of them that mean no project yet


def sync_now(home: Home, progress: Progress = silently) -> Synced:
    """With all that the hooks have handed over. Returns once keyword search finds what came."""
    with suppress(*FAILURES):
        ingest_everything(home)
    outcome = sync(home, progress)
    if outcome.received:
        importing.index_imported(home, progress)
    return outcome


def sync(home: Home, progress: Progress = silently) -> Synced:
    with open_gate(home) as gate:
        if not (url := gate.settings.sync_url.get_secret_value()):
            raise MemlogError(f"There is no server to sync with. Set SYNC_URL in {home.settings}.")
        with home.lock("sync"), problems.reported(home, TOPIC):
            # These need psycopg, which is an extra.
            from memlog.exchange.sync.connection import connect
            from memlog.exchange.sync.exchange import Exchange
            from memlog.exchange.sync.hub import Hub

            with connect(url) as db:
                exchange = Exchange(gate, Hub(db), progress)
                try:
                    unknown = exchange.run()
                finally:
                    if exchange.received:
                        processes.wake(home, processes.WORKER)
                    purging.finish(home)
    return Synced(exchange.sent, exchange.received, gate.settings.sync_projects, unknown)
