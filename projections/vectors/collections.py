"""One generation's Chroma store: a collection for each project, since filters are slow. No text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import chromadb
import numpy as np
from chromadb.api.models.Collection import Collection
from chromadb.config import Settings

from memlog.projections.follower import Damaged
from memlog.projections.vectors.embedder import Vector
from memlog.projections.vectors.ledger import NAME

Passage = tuple[int, int]  # a record's id, and which of its passages


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        raise Damaged(NAME, str(error)[:200]) from error


class Collections:
    def __init__(self, generation: Path) -> None:
        self.path = generation
        # A kill can leave Chroma unreadable, or quietly short of vectors. So any counts as damage.
        self._in_use = generation / "IN-USE"
        if self._in_use.exists():
            raise Damaged(NAME, "its last process did not close it")
        with _guarded():
            self._in_use.touch()
            settings = Settings(anonymized_telemetry=False, _env_file=None)  # type: ignore[call-arg]
            self._client = chromadb.PersistentClient(generation / "store", settings)
            self._open = {found.name: found for found in self._client.list_collections()}

    def close(self, *, sound: bool = True) -> None:
        self._client.close()  # type: ignore[attr-defined]
        if sound:
            self._in_use.unlink(missing_ok=True)

    def put(self, project: str, passages: Sequence[Passage], vectors: Sequence[Vector]) -> None:
        with _guarded():
            self._of(project).upsert(_ids(passages), np.stack(vectors))

    def remove(self, project: str, passages: Sequence[Passage]) -> None:
        with _guarded():
            self._of(project).delete(_ids(passages))

    def count(self) -> int:
        with _guarded():
            return sum(collection.count() for collection in self._open.values())

    def contents(self) -> dict[Passage, str]:
        """The project of each passage."""
        with _guarded():
            return {
                _passage(id_): name.removeprefix("project")
                for name, collection in self._open.items()
                for offset in range(0, collection.count(), 5000)
                for id_ in collection.get(include=[], limit=5000, offset=offset)["ids"]
            }

    def nearest(
        self, vector: Vector, projects: Sequence[str] | None, limit: int
    ) -> dict[int, float]:
        """The cosine similarity of each near record's best passage. None means all projects."""
        names = list(self._open) if projects is None else [_name(project) for project in projects]
        found: list[tuple[float, str]] = []
        with _guarded():
            for collection in filter(None, map(self._open.get, names)):
                near = collection.query(vector[None], n_results=limit, include=["distances"])
                found += zip((near["distances"] or [[]])[0], near["ids"][0], strict=True)
        return {_passage(id_)[0]: 1 - distance for distance, id_ in sorted(found)[:limit][::-1]}

    def _of(self, project: str) -> Collection:
        if (name := _name(project)) not in self._open:
            self._open[name] = self._client.create_collection(
                name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
            )
        return self._open[name]


def _name(project: str) -> str:
    return f"project{project}"


def _ids(passages: Sequence[Passage]) -> list[str]:
    return [f"{id_}.{part}" for id_, part in passages]


def _passage(id_: str) -> Passage:
    record, part = id_.split(".")
    return int(record), int(part)
