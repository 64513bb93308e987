"""The vector index, as far as a process other than its own can deal with it."""

import shutil

from memlog import processes
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections import seal, store
from memlog.projections.follower import Stamp
from memlog.projections.generations import Generations
from memlog.projections.records import all_records
from memlog.projections.vectors import cache, ledger
from memlog.projections.vectors.passages import digest, passages


class StoredVectors:
    def __init__(self, home: Home) -> None:
        self._home = home

    def stamp(self) -> Stamp | None:
        return ledger.read_stamp(self._home)

    def verify(self) -> None:
        """Raises Damaged. While the vector process has the index open, nothing can be said."""
        if generation := Generations(self._home.chroma).current():
            seal.check(ledger.NAME, generation, thorough=True)

    def erase(self, log: EventLog) -> None:
        """Chroma's delete leaves the bytes. What is kept in the cache makes its rebuild quick."""
        from memlog.settings import load_settings

        home = self._home
        model = load_settings(home).embedding_model
        processes.stop(home, processes.VECTORS)
        with home.lock("vectors-writer", 60), store.open_tables(home.tables) as db:
            shutil.rmtree(home.chroma, ignore_errors=True)
            if not home.embeddings.exists():
                return
            texts = (text for record in all_records(db) for text in passages(record))
            cache.keep_only(home, (digest(model, text) for text in texts))
