"""The chores that a running worker does, and which wakes which."""

from collections.abc import Callable
from functools import partial

from memlog.capture import due, spool
from memlog.capture.ingest import ingest
from memlog.capture.looking import look_where_due
from memlog.curation import purging
from memlog.distill import background as distilling
from memlog.exchange.sync import background as syncing
from memlog.home import Home
from memlog.projections import store, updating
from memlog.projections.follower import Damaged
from memlog.projections.registry import LIGHT, TABLES
from memlog.projections.vectors import client as vector_client
from memlog.projections.vectors import ledger
from memlog.recall.context import knowledge
from memlog.server.chores import Chore
from memlog.settings import load_settings

_TRANSCRIPT_LAG = 2.0  # seconds after the last hook at which transcripts are looked at again
_RECENT_TRANSCRIPTS = 8
_VECTOR_WATCH = 5.0
_QUIET = 900.0  # for tidying, and for noticing that the home has gone


class Pipeline:
    def __init__(self, home: Home, still_wanted: Callable[[], bool]) -> None:
        self._home = home
        self._still_wanted = still_wanted
        self._lagging = True
        self.listeners: set[Callable[[], None]] = set()  # called, and soon done, after each change
        vectors = Chore("vectors", self._supervise_vectors)
        indexes = [
            Chore(name, partial(updating.update, home, [name]), vectors.wake)
            for name in LIGHT
            if name not in TABLES
        ]
        distiller = Chore("distiller", lambda: distilling.run(home))
        sync = Chore("sync", lambda: syncing.run(home))
        git = Chore("git", self._look_at_checkouts)
        lessons = Chore("lessons", partial(knowledge.refresh, home))
        after = (*indexes, lessons, git, distiller, sync)
        followers = (self._tell_listeners, *(chore.wake for chore in after))
        tables = Chore("tables", self._project_tables, *followers)
        ingest = Chore("ingest", self._ingest, tables.wake)
        self._chores = [ingest, tables, *after, vectors]
        self.wake = ingest.wake

    def start(self) -> None:
        for chore in self._chores:
            chore.start()
        self.wake()  # only the first, so that none runs before what it reads is there

    def _ingest(self) -> float:
        if not self._still_wanted():
            return _QUIET
        if spool.waiting(self._home):
            self._lagging = True
            ingest(self._home)
            return _TRANSCRIPT_LAG
        ingest(self._home, recent=_RECENT_TRANSCRIPTS if self._lagging else 0)
        self._lagging = False
        spool.tidy(self._home)
        return _QUIET

    def _project_tables(self) -> None:
        if self._still_wanted():
            updating.update(self._home, TABLES)
            purging.finish(self._home)

    def _look_at_checkouts(self) -> None:
        """Only once the turn that made it due is in the tables."""
        if due.is_any(self._home):
            updating.update(self._home, TABLES)
            if look_where_due(self._home):
                self.wake()

    def _tell_listeners(self) -> None:
        for listener in list(self.listeners):
            listener()

    def _supervise_vectors(self) -> float | None:
        """Keep their process going for as long as they are behind."""
        if not (self._still_wanted() and self._vectors_are_behind()):
            return None
        return vector_client.ensure_running(self._home) or _VECTOR_WATCH

    def _vectors_are_behind(self) -> bool:
        with store.open_tables(self._home.tables) as db:
            goal = store.position_of(db, "tables")
        try:
            stamp = ledger.read_stamp(self._home)
        except Damaged:
            return True
        if stamp is None:
            return goal.seq > 0
        basis = ledger.basis(self._home, load_settings(self._home).embedding_model)
        return stamp != (ledger.VERSION, basis, goal)
