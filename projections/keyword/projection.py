"""The keyword index as a projection."""

import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import msgspec
import tantivy

from memlog.home import Home, write_atomically
from memlog.log.store import EventLog, Position
from memlog.projections import records, seal, store
from memlog.projections.comparison import differing
from memlog.projections.follower import Damaged, Progress, Projection, Stamp, delete, follow
from memlog.projections.keyword import documents, shards
from memlog.projections.keyword.shards import IDS, Manifest, Shard

_HEAP = 64 << 20


class Keyword(Projection):
    name = lock = shards.NAME
    version = 4

    def __init__(self, home: Home) -> None:
        self._home = home
        self.path = home.tantivy
        self._manifest = self.path / "MANIFEST"

    @contextmanager
    def opened(self) -> Iterator[list[tantivy.Searcher]]:
        """The live shards. Whatever tantivy raises within counts as damage."""
        with self._guarded(), shards.searchers(self.path, self._read()) as searchers:
            yield searchers

    def stamp(self) -> Stamp | None:
        return self._read().stamp if self._manifest.exists() else None

    def basis(self) -> str:
        return store.basis_for_indexes(self._home.tables)

    def verify(self) -> None:
        for shard in self._read().shards.values():
            seal.check(self.name, self.path / shard.folder, thorough=True)
        with self.opened():
            pass

    def advance(self, log: EventLog) -> Position | None:
        manifest = self._read()
        with self._snapshot() as (db, goal):
            if goal.seq <= (after := manifest.stamp.position.seq):
                return None
            if (changed := store.changed_since(db, after)) is None:
                raise Damaged(self.name, "the tables were rebuilt while it lagged")
            written = dict(manifest.shards)
            for number, ids in groupby(sorted(changed), lambda id_: id_ // IDS):
                written[number] = self._write(db, log, written.get(number), list(ids), goal)
        self._publish(written, goal)
        return goal

    def rebuild(self, log: EventLog, progress: Progress) -> None:
        if not self.path.is_dir():
            delete(self.path)
            self.path.mkdir(mode=0o700)
        written = {}
        with self._snapshot() as (db, goal):
            for number, ids in groupby(records.turn_ids(db), lambda id_: id_ // IDS):
                progress(self.name, number * IDS)
                written[number] = self._write(db, log, None, list(ids), goal)
        self._publish(written, goal)

    def erase(self, log: EventLog, seqs: Collection[int] | None) -> None:
        """tantivy keeps deleted terms, so the shards that may have held these are made afresh."""
        follow(self, log, rebuild=seqs is None)
        with self._home.lock(self.lock), self._snapshot() as (db, _):
            stamp, written = msgspec.structs.astuple(self._read())
            for number in {seq // IDS for seq in seqs or ()}:
                ids = records.turn_ids(db, number * IDS, (number + 1) * IDS - 1)
                written[number] = self._write(db, log, None, ids, stamp.position)
            self._publish(written, stamp.position)

    def differences(self, log: EventLog, progress: Progress) -> list[str]:
        """Whether it has each turn once. The seals vouch for the rest."""
        while self.advance(log):
            pass
        held: Counter[object] = Counter()
        with self._snapshot() as (db, _), self.opened() as searchers:
            for searcher in (each for each in searchers if each.num_docs):
                hits = searcher.search(tantivy.Query.all_query(), searcher.num_docs).hits
                held.update(searcher.fast_field_values("id", [address for _, address in hits]))
            return differing(self.name, held, Counter(records.turn_ids(db)))

    def _read(self) -> Manifest:
        try:
            checksum, _, listing = self._manifest.read_bytes().partition(b" ")
            if int(checksum) != zlib.crc32(listing):
                raise ValueError("its list of shards has changed")
            return msgspec.json.decode(listing, type=Manifest)
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError) as error:
            raise Damaged(self.name, error) from error

    def _publish(self, written: dict[int, Shard], position: Position) -> None:
        listing = msgspec.json.encode(
            Manifest(Stamp(self.version, self.basis(), position), written)
        )
        if self._manifest.is_dir():
            delete(self._manifest)
        write_atomically(self._manifest, b"%d %b" % (zlib.crc32(listing), listing))
        live = {self._manifest.name, *(shard.folder for shard in written.values())}
        for path in self.path.iterdir():
            if path.name not in live:
                delete(path)

    def _write(
        self,
        db: sqlite3.Connection,
        log: EventLog,
        old: Shard | None,
        ids: Sequence[int],
        goal: Position,
    ) -> Shard:
        """Put these turns as they are now into a shard, or into a new one."""
        folder = self.path / (old.folder if old else os.urandom(6).hex())
        with self._guarded():
            if not old:
                folder.mkdir(mode=0o700)
                tantivy.Index(documents.schema(), str(folder))
            seal.check(self.name, folder)
            former = seal.lift(folder)
            writer = shards.open_index(folder).writer(_HEAP, num_threads=1)
            try:
                for id_ in ids if old else ():
                    writer.delete_documents_by_term("id", id_)
                for document in documents.of_ids(db, log, ids):
                    writer.add_json(document)
                writer.commit()
            finally:
                writer.wait_merging_threads()  # which also frees its threads, memory and lock
        seal.apply(folder, former)
        return Shard(folder.name, goal.seq)

    @contextmanager
    def _snapshot(self) -> Iterator[tuple[sqlite3.Connection, Position]]:
        with store.open_tables(self._home.tables) as db:
            db.execute("BEGIN")
            yield db, store.position_of(db, "tables")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # a panic in Rust is no Exception
            is_tantivys = type(error) is ValueError or type(error).__name__ == "PanicException"
            if is_tantivys:
                raise Damaged(self.name, str(error)[:200]) from error
            raise
