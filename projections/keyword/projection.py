"""The keyword index as a projection. Its stamp is a document of the same commit as its records."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import tantivy

from memlog.errors import MemlogError
from memlog.home import Home
from memlog.log.store import EventLog, Position
from memlog.projections import parallel, seal, store
from memlog.projections.comparison import differing
from memlog.projections.follower import Damaged, Progress, Projection, Stamp, follow
from memlog.projections.generations import Generations
from memlog.projections.keyword import documents
from memlog.projections.keyword.opening import for_reading, open_index

_STAMP_ID = 0
_BATCH = 20_000
_CHUNK = 500  # records in memory at once
_HEAP = 64 << 20


class Keyword(Projection):
    name = "keyword"
    version = 3
    lock = "keyword"

    def __init__(self, home: Home) -> None:
        self._home = home
        self.path = home.tantivy
        self._generations = Generations(self.path)

    @contextmanager
    def opened(self) -> Iterator[tantivy.Index]:
        """The live index. Whatever tantivy raises within counts as damage."""
        with self._guarded(), for_reading(self._checked()) as index:
            yield index

    def verify(self) -> None:
        """Raises Damaged. It reads every byte, and so finds what a failing disk has changed."""
        self._checked(thorough=True)

    def stamp(self) -> Stamp | None:
        if not self._generations.current():
            return None
        with self.opened() as index:
            return _read_stamp(index)

    def basis(self) -> str:
        return store.basis_for_indexes(self._home.tables)

    def advance(self, log: EventLog) -> Position | None:
        with self._guarded():
            path = self._checked()
            return self._advance(path, log, _read_stamp(open_index(path)).position)

    def rebuild(self, log: EventLog, progress: Progress) -> None:
        path = self._generations.begin()
        with self._guarded():
            self._build(path, log, progress)
        self._generations.publish(path)

    def differences(self, log: EventLog, progress: Progress) -> list[str]:
        while self.advance(log):  # it can only be compared with the tables as they are now
            pass
        path = self._generations.begin()
        try:
            with self.opened() as live:
                if _read_stamp(live).position != self._build(path, log, progress):
                    raise MemlogError(
                        "Events arrived during the check. Try again when it is quiet."
                    )
                return differing(self.name, _contents(live), _contents(open_index(path)))
        finally:
            shutil.rmtree(path, ignore_errors=True)

    def erase(self, log: EventLog) -> None:
        """tantivy keeps deleted terms, but a new generation has none, and searches go on."""
        follow(self, log, rebuild=True)

    def _checked(self, *, thorough: bool = False) -> Path:
        if not (path := self._generations.current()):
            raise Damaged(self.name, "it is missing")
        seal.check(self.name, path, thorough=thorough)
        return path

    def _build(self, path: Path, log: EventLog, progress: Progress) -> Position:
        tantivy.Index(documents.schema(), str(path))
        position = Position()
        with self._committing(path, position):
            pass
        while reached := self._advance(path, log, position):
            position = reached
            progress(self.name, position.seq)
        return position

    def _advance(self, path: Path, log: EventLog, after: Position) -> Position | None:
        with store.open_tables(self._home.tables) as db:
            db.execute("BEGIN")  # one snapshot of the tables
            goal = store.position_of(db, "summaries")
            if goal.seq <= after.seq:
                return None
            ids, reached = store.changed(db, log, "changed_records", after, goal, _BATCH)
            with self._committing(path, reached) as writer:
                for id_ in ids:
                    if id_ <= after.seq:  # or it is too new to be here
                        writer.delete_documents_by_term("id", id_)
                for document in self._documents(db, log, ids):
                    writer.add_json(document)
        return reached

    def _documents(self, db: sqlite3.Connection, log: EventLog, ids: list[int]) -> Iterator[str]:
        starts = range(0, len(ids), _CHUNK)
        chunks = [(self._home.path, tuple(ids[start : start + _CHUNK])) for start in starts]
        for number, chunk in enumerate(chunks, 1):
            ready = parallel.ready(_documents_of, chunk, chunks[number:])
            yield from ready or documents.of_records(db, log, chunk[1])

    @contextmanager
    def _committing(self, path: Path, position: Position) -> Iterator[tantivy.IndexWriter]:
        former = seal.lift(path)
        writer = open_index(path).writer(_HEAP, num_threads=1)
        try:
            yield writer
            stamp = tantivy.Document()
            stamp.add_integer("id", _STAMP_ID)
            stamp.add_bytes(
                "stamp", msgspec.json.encode(Stamp(self.version, self.basis(), position))
            )
            writer.delete_documents_by_term("id", _STAMP_ID)
            writer.add_document(stamp)
            writer.commit()
        finally:
            writer.wait_merging_threads()  # which also frees its threads, memory and lock
        seal.apply(path, former)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # a panic in Rust is no Exception
            if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
                raise Damaged(self.name, str(error)[:200]) from error
            raise


def _documents_of(chunk: tuple[Path, tuple[int, ...]]) -> list[str]:
    """It may see newer tables than the writer does. What has changed since is marked again."""
    home = Home(chunk[0])
    with store.open_tables(home.tables) as db, EventLog(home) as log:
        return documents.of_records(db, log, chunk[1])


def _read_stamp(index: tantivy.Index) -> Stamp:
    searcher = index.searcher()
    query = tantivy.Query.term_query(index.schema, "id", _STAMP_ID)
    for _, address in searcher.search(query, 1, count=False).hits:
        return msgspec.json.decode(bytes(searcher.doc(address)["stamp"][0]), type=Stamp)
    raise ValueError("it has no stamp")


def _contents(index: tantivy.Index) -> dict[int, int]:
    """How often each record is in it."""
    searcher = index.searcher()
    hits = searcher.search(tantivy.Query.all_query(), searcher.num_docs).hits
    found: dict[int, int] = {}
    for id_ in searcher.fast_field_values("id", [address for _, address in hits]):
        found[int(id_ or 0)] = found.get(int(id_ or 0), 0) + 1
    return found
