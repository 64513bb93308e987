"""One generation of the vector index: Chroma finds digests, and the ledger knows whose they are.

Chroma holds each distinct text's vector once, since equal ones cut parts of its graph off. It has
one collection for all projects: each further one costs megabytes, four open files and time at every
start, and Chroma fails once they outnumber its cache.
"""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import chromadb
import numpy as np
from chromadb.config import Settings

from memlog.projections import seal, store
from memlog.projections.follower import Damaged
from memlog.projections.vectors import ledger
from memlog.projections.vectors.embedder import Vector
from memlog.projections.vectors.ledger import NAME, Passage

_FEW = 300  # vectors, which are quicker to compare one by one than to find in the graph
_MANY = 3000  # vectors, past which Chroma's filter is slower than dropping other projects' hits
_MAX_RESULTS = 20_000  # Chroma binds each to a variable, and SQLite has only so many

Similarities = dict[str, float]  # by digest


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise Damaged(NAME, str(error)[:200]) from error


class Index:
    def __init__(self, generation: Path) -> None:
        self.path = generation
        self._in_step = threading.Lock()  # so that a query sees Chroma and the ledger agree
        seal.check(NAME, generation, thorough=True)
        with ledger.open_ledger(generation) as db:
            (expected,) = db.execute("SELECT count(DISTINCT digest) FROM held").fetchone()
        # A kill can leave Chroma unreadable, or quietly short of vectors. So any counts as damage.
        self._in_use = generation / "IN-USE"
        if self._in_use.exists():
            raise Damaged(NAME, "its last process did not close it")
        with _guarded():
            self._in_use.touch()
            seal.lift(generation)
            settings = Settings(anonymized_telemetry=False, _env_file=None)  # type: ignore[call-arg]
            self._client = chromadb.PersistentClient(generation / "store", settings)
            self._chroma = self._client.get_or_create_collection(
                "passages", configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
            )
            is_whole = self._chroma.count() == expected
        if not is_whole:
            self.close(sound=False)
            raise Damaged(NAME, "it has lost vectors")

    def close(self, *, sound: bool = True) -> None:
        self._client.close()  # type: ignore[attr-defined]
        if sound:
            with suppress(Damaged, OSError), ledger.open_ledger(self.path) as db:
                # Or the last reader to leave would write what is pending, and break the seal.
                is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                self._in_use.unlink(missing_ok=True)
                if not is_busy:
                    seal.apply(self.path)

    def change(
        self,
        db: sqlite3.Connection,
        old: Mapping[Passage, str],
        new: Mapping[Passage, str],
        vectors: Mapping[str, Vector],
    ) -> None:
        """Put `new` in the place of `old`. `vectors` are those of the digests not yet in use."""
        with self._in_step, store.writing(db), _guarded():
            db.executemany("DELETE FROM held WHERE id = ? AND part = ? AND project = ?", old)
            rows = ((*passage, digest) for passage, digest in new.items())
            db.executemany("INSERT INTO held VALUES (?, ?, ?, ?)", rows)
            if orphans := ledger.unused(db, old.values()):
                self._chroma.delete(list(orphans))
            if vectors:
                self._chroma.upsert(list(vectors), np.stack(list(vectors.values())))

    def contents(self) -> dict[Passage, str]:
        """The ledger's passages whose vectors Chroma really has, with their digests."""
        with self._in_step, ledger.open_ledger(self.path) as db, _guarded():
            stored = {
                digest
                for offset in range(0, self._chroma.count(), 5000)
                for digest in self._chroma.get(include=[], limit=5000, offset=offset)["ids"]
            }
            return {each: digest for each, digest in ledger.held(db).items() if digest in stored}

    def nearest(
        self, vector: Vector, projects: Sequence[str] | None, limit: int
    ) -> dict[int, float]:
        """The cosine similarity of each near record's best passage. None means all projects."""
        with self._in_step, ledger.open_ledger(self.path) as db, _guarded():
            for near in self._ever_wider(db, vector, projects, limit):
                if len(users := ledger.users(db, near, projects)) >= limit:
                    break
        best = sorted(((near[digest], id_) for digest, id_ in users), reverse=True)[:limit]
        return {id_: similarity for similarity, id_ in reversed(best)}

    def _ever_wider(
        self, db: sqlite3.Connection, vector: Vector, projects: Sequence[str] | None, limit: int
    ) -> Iterator[Similarities]:
        if projects is not None and len(own := ledger.digests(db, projects, _MANY)) < _MANY:
            yield self._query(vector, limit, own) if len(own) > _FEW else self._compare(vector, own)
            return
        while len(near := self._query(vector, limit)) == limit:
            yield near
            limit *= 4
        yield near

    def _query(self, vector: Vector, limit: int, among: list[str] | None = None) -> Similarities:
        near = self._chroma.query(
            vector[None], ids=among, n_results=min(limit, _MAX_RESULTS), include=["distances"]
        )
        found = zip(near["ids"][0], (near["distances"] or [[]])[0], strict=True)
        return {digest: 1 - distance for digest, distance in found}

    def _compare(self, vector: Vector, digests: list[str]) -> Similarities:
        if not digests:
            return {}
        found = self._chroma.get(digests, include=["embeddings"])
        similarities = np.asarray(found["embeddings"]) @ vector
        return dict(zip(found["ids"], similarities.tolist(), strict=True))
