"""The vector index, as far as a process other than its own can deal with it."""

from collections.abc import Collection

from memlog import processes
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections import seal
from memlog.projections.follower import Stamp, delete
from memlog.projections.generations import Generations
from memlog.projections.vectors import cache, ledger


class StoredVectors:
    def __init__(self, home: Home) -> None:
        self._home = home

    def stamp(self) -> Stamp | None:
        return ledger.read_stamp(self._home)

    def verify(self) -> None:
        """Raises Damaged. While the vector process has the index open, nothing can be said."""
        if generation := Generations(self._home.chroma).current():
            seal.check(ledger.NAME, generation, thorough=True)

    def erase(self, log: EventLog, seqs: Collection[int] | None) -> None:
        """Chroma's delete leaves the bytes. What is kept in the cache makes its rebuild quick."""
        home = self._home
        processes.stop(home, processes.VECTORS)
        with home.lock("vectors-writer", 60):
            delete(home.chroma)
            if seqs is None:
                delete(home.embeddings)
            elif home.embeddings.exists():
                cache.erase(home, seqs)
