"""One generation of the vector index: Chroma finds digests, and the ledger knows whose they are.

Chroma holds each distinct text's vector once, since equal ones cut parts of its graph off. It has
one collection for all projects: each further one costs megabytes, four open files and time at every
start, and Chroma fails once they outnumber its cache.
"""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import chromadb
import numpy as np
from chromadb.config import Settings

from memlog.projections import seal, store
from memlog.projections.follower import Damaged
from memlog.projections.vectors import ledger
from memlog.projections.vectors.embedder import Vector
from memlog.projections.vectors.ledger import NAME, Neighbour, Passage

_EXACT = 8000  # vectors of a project, which are quicker to compare all than to find in the graph
_MATRICES = 4  # that are kept
_MAX_RESULTS = 20_000  # Chroma binds each to a variable, and SQLite has only so many


@dataclass
class _Matrix:
    """All the vectors of some projects, or none if they are too many."""

    rows: list[tuple[str, int]] = field(default_factory=list)  # each one's digest, and whose it is
    vectors: Vector | None = None
    is_stale: bool = True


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
        self._matrices: dict[tuple[str, ...] | None, _Matrix] = {}  # by projects, latest last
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
            changed = {passage.project for passage, _ in old.items() ^ new.items()}
            for projects, matrix in self._matrices.items():
                matrix.is_stale |= projects is None or not changed.isdisjoint(projects)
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
    ) -> list[Neighbour]:
        """The nearest first. None means all projects."""
        with self._in_step, _guarded():
            matrix = self._matrix(None if projects is None else tuple(projects))
            if matrix.vectors is None:
                return self._in_graph(vector, projects, limit)
        similarities = matrix.vectors @ vector if matrix.rows else np.zeros(0)
        best = np.argsort(-similarities)[:limit]
        return [
            Neighbour(matrix.rows[n][1], matrix.rows[n][0], float(similarities[n])) for n in best
        ]

    def _matrix(self, projects: tuple[str, ...] | None) -> _Matrix:
        matrix = self._matrices.pop(projects, None) or _Matrix()
        if matrix.is_stale:
            with ledger.open_ledger(self.path) as db:
                rows = ledger.of_projects(db, projects, _EXACT)
            vectors = self._vectors([d for d, _ in rows], matrix) if len(rows) < _EXACT else None
            matrix = _Matrix(rows, vectors, is_stale=False)
        self._matrices = dict([*self._matrices.items(), (projects, matrix)][-_MATRICES:])
        return matrix

    def _vectors(self, digests: Sequence[str], old: _Matrix) -> Vector:
        """Chroma is asked only for those that the old matrix lacks."""
        known = {}
        if old.vectors is not None:
            known = {digest: old.vectors[n] for n, (digest, _) in enumerate(old.rows)}
        lacking = list(set(digests) - known.keys())
        for start in range(0, len(lacking), 2000):
            found = self._chroma.get(lacking[start : start + 2000], include=["embeddings"])
            known |= zip(found["ids"], np.asarray(found["embeddings"], np.float32), strict=True)
        return np.array([known[digest] for digest in digests])

    def _in_graph(
        self, vector: Vector, projects: Sequence[str] | None, limit: int
    ) -> list[Neighbour]:
        """Chroma's own filter is slow, so look ever wider until enough are of these projects."""
        wanted = limit
        with ledger.open_ledger(self.path) as db:
            while True:
                found = self._chroma.query(vector[None], n_results=wanted, include=["distances"])
                distances = dict(zip(found["ids"][0], (found["distances"] or [[]])[0], strict=True))
                users = ledger.users(db, distances, projects)
                if len(users) >= limit or len(distances) < wanted or wanted == _MAX_RESULTS:
                    break
                wanted = min(4 * wanted, _MAX_RESULTS)
        near = (Neighbour(id_, digest, 1 - distances[digest]) for digest, id_ in users)
        return sorted(near, key=lambda each: -each.similarity)[:limit]
