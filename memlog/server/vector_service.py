"""The work of the vector process: following the log, and answering questions meanwhile."""

import logging
import os
import threading
import time

from memlog import problems
from memlog.admin.replaying import REBUILD_REQUEST
from memlog.log.store import EventLog
from memlog.processes import VECTORS
from memlog.projections import updating
from memlog.projections.follower import Damaged, follow
from memlog.projections.vectors import client as vector_client
from memlog.projections.vectors.embedder import Embedder
from memlog.projections.vectors.projection import Vectors
from memlog.recall.search import semantic
from memlog.server.daemon import Daemon
from memlog.settings import load_settings

logger = logging.getLogger(__name__)

# How long a question waits for what is new to be embedded. It doesn't wait for a backlog.
_FRESHNESS_SECONDS = 1.0


class _Stopped(Exception):
    pass


class VectorService:
    def __init__(self, daemon: Daemon, woken: threading.Event) -> None:
        self._daemon, self._home = daemon, daemon.home
        self._woken = woken
        self._settings = load_settings(self._home)
        self._vectors = Vectors(self._home, Embedder(self._settings.embedding_model))
        problems.clear(self._home, VECTORS)
        self._stopping = False
        self._used = time.monotonic()
        self._rounds = threading.Condition()
        self._begun = self._finished = 0

    def run(self, stay: bool) -> None:
        if hasattr(os, "nice"):
            os.nice(10)  # on Linux for this thread alone, so questions go ahead of the backlog
        try:
            while not (self._stopping or self._daemon.is_orphaned()):
                self._woken.clear()
                self._round()
                while not self._woken.wait(None if stay else self._idle_in()):
                    if not self._idle_in():
                        return
        except _Stopped:
            vector_client.note_success(self._home)
        finally:
            self._vectors.close()

    def stop(self) -> None:
        self._stopping = True
        self._woken.set()

    def answer(self, path: str, request: bytes) -> object:
        """None for "not now". Runs in a thread of its own."""
        self._used = time.monotonic()
        try:
            match path:
                case "/search" | "/search-as-is":
                    if path == "/search" and self._vectors.is_just_behind():
                        self._await_round(_FRESHNESS_SECONDS)
                    settings = load_settings(self._home)
                    return semantic.answer(self._home, self._vectors, settings, request)
                case "/settled":
                    return self._await_round(0.8) or None
                case "/check":
                    with EventLog(self._home) as log, self._home.lock(self._vectors.lock):
                        return self._vectors.differences(log, lambda *_: None)
        except Damaged as damage:
            logger.warning("%s", damage)
            if damage.projection == VECTORS:
                (self._home.run / REBUILD_REQUEST).touch()
            self._woken.set()
        return None

    def _await_round(self, seconds: float) -> bool:
        """Whether a round that began after this call has finished in time."""
        with self._rounds:
            wanted = self._begun + 1
            self._woken.set()
            return self._rounds.wait_for(lambda: self._finished >= wanted, seconds)

    def _round(self) -> None:
        with self._rounds:
            self._begun += 1
        self._settings = load_settings(self._home)
        if self._settings.channel != "beta":
            problems.clear(self._home, problems.RERANKER)
        if self._settings.embedding_model != self._vectors.model:
            embedder = Embedder(self._settings.embedding_model)
            self._vectors.close()
            self._vectors = Vectors(self._home, embedder)
        request = self._home.run / REBUILD_REQUEST
        rebuild = request.exists()

        def advance() -> None:
            with EventLog(self._home) as log:
                follow(self._vectors, log, rebuild=rebuild, progress=self._on_progress)

        updating.with_repair(self._home, advance)
        if rebuild:
            request.unlink(missing_ok=True)
        vector_client.note_success(self._home)
        with self._rounds:
            self._finished += 1
            self._rounds.notify_all()

    def _on_progress(self, name: str, seq: int) -> None:
        self._used = time.monotonic()
        if self._stopping:
            raise _Stopped

    def _idle_in(self) -> float:
        return max(self._used + self._settings.vector_idle_seconds - time.monotonic(), 0)
