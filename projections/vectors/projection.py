"""The vector index as a projection. One process owns it: two on one Chroma folder lose vectors."""

import sqlite3
from collections.abc import Iterable, Sequence

import numpy as np

from memlog.database import IN_LIST, as_list
from memlog.home import Home
from memlog.log.store import EventLog, Position
from memlog.projections import store
from memlog.projections.comparison import differing
from memlog.projections.follower import Damaged, Progress, Stamp
from memlog.projections.generations import Generations
from memlog.projections.records import Record, all_records, records_by_id
from memlog.projections.vectors import cache, ledger
from memlog.projections.vectors.embedder import Embedder
from memlog.projections.vectors.index import Index
from memlog.projections.vectors.ledger import Passage
from memlog.projections.vectors.passages import digest, passages
from memlog.projections.vectors.stored import StoredVectors

_TAKEN = "taken"  # the stamp up to which changes have been entered as owed


class Vectors(StoredVectors):
    name = ledger.NAME
    version = ledger.VERSION
    lock = "vectors-writer"

    def __init__(self, home: Home, embedder: Embedder) -> None:
        super().__init__(home)
        self.path = home.chroma
        self._embedder = embedder
        self.model = embedder.model
        self._generations = Generations(home.chroma)
        self._live: Index | None = None

    def nearest(
        self, text: str, projects: Sequence[str] | None, limit: int
    ) -> list[ledger.Neighbour] | None:
        """None while there is no index of this model to ask. Any thread may call it."""
        live = self._live
        return live.nearest(self._embedder.embed(text), projects, limit) if live else None

    def is_just_behind(self) -> bool:
        """Whether it is closed, or lacks a little. False while it works through a backlog."""
        if not (live := self._live):
            return True
        with ledger.open_ledger(live.path) as db, store.open_tables(self._home.tables) as tables:
            lag = store.position_of(tables, "tables").seq - store.position_of(db, self.name).seq
        return 0 < lag <= ledger.BATCH

    def close(self, *, sound: bool = True) -> None:
        live, self._live = self._live, None
        if live:
            live.close(sound=sound)

    def stamp(self) -> Stamp | None:
        path = self._generations.current()
        if self._live and self._live.path != path:
            self.close(sound=False)
        try:
            stamp = super().stamp()
            ours = (
                stamp and stamp.version == self.version and stamp.basis.endswith(f" {self.model}")
            )
            if path and ours and not self._live:
                self._live = Index(path)
        except Damaged:
            self.close(sound=False)
            raise
        return stamp

    def basis(self) -> str:
        return ledger.basis(self._home, self.model)

    def advance(self, log: EventLog) -> Position | None:
        assert self._live
        try:
            return self._advance(self._live, log)
        except Damaged as damage:
            if damage.projection == self.name:
                self.close(sound=False)
            raise

    def rebuild(self, log: EventLog, progress: Progress) -> None:
        path = self._generations.begin()
        with ledger.open_ledger(path, create=True) as db:
            db.executescript(ledger.SCHEMA)
            store.write_stamp(db, self.name, Stamp(self.version, self.basis(), Position()))
        fresh, old = Index(path), self._live
        if not old:  # nothing else answers, so let it answer with what it has as it fills
            self._live = fresh
            self._generations.publish(path)
        while position := self._advance(fresh, log):
            progress(self.name, position.seq)
        if old:
            self._live = fresh
            old.close()
            self._generations.publish(path)

    def differences(self, log: EventLog, progress: Progress) -> list[str]:
        assert self._live
        with store.open_tables(self._home.tables) as db:
            expected, _ = self._entries(all_records(db))
        return differing(self.name, self._live.contents(), expected)

    def _advance(self, index: Index, log: EventLog) -> Position | None:
        with (
            ledger.open_ledger(index.path) as db,
            store.open_tables(self._home.tables) as tables,
        ):
            taken = self._take_changes(db, tables, log)
            stamp = store.read_stamp(db, self.name)
            assert stamp
            owed = db.execute("SELECT id FROM owed ORDER BY at DESC LIMIT ?", (ledger.BATCH,))
            ids = [id_ for (id_,) in owed]
            if ids:
                self._settle(db, index, ids, records_by_id(tables, ids).values())
                return stamp.position
            if stamp.position == taken:
                return None
            store.write_stamp(db, self.name, stamp._replace(position=taken))
            return taken

    def _take_changes(
        self, db: sqlite3.Connection, tables: sqlite3.Connection, log: EventLog
    ) -> Position:
        tables.execute("BEGIN")
        after, goal = store.position_of(db, _TAKEN), store.position_of(tables, "tables")
        if not log.holds(after):
            raise Damaged(self.name, "the log was restored from a backup")
        if after.seq >= goal.seq:
            return after
        ids = store.changed_since(tables, after.seq) if after.seq else None
        records = all_records(tables) if ids is None else records_by_id(tables, ids).values()
        owed = {passage.id: 2**62 for passage in ledger.held(db, ids)}
        owed |= {record.id: record.at for record in records if passages(record)}
        with store.writing(db):
            db.executemany("REPLACE INTO owed VALUES (?, ?)", owed.items())
            store.write_stamp(db, _TAKEN, Stamp(self.version, "", goal))
        return goal

    def _settle(
        self, db: sqlite3.Connection, index: Index, ids: list[int], records: Iterable[Record]
    ) -> None:
        wanted, texts = self._entries(records)
        users = {key: passage.id for passage, key in wanted.items()}
        needed = {key: (users[key], texts[key]) for key in ledger.unused(db, texts)}
        embedded = cache.cached(
            self._home, needed, lambda text: self._embedder.embed(text).astype(np.float16).tobytes()
        )
        vectors = {
            key: np.frombuffer(embedded[key], np.float16).astype(np.float32)
            for key in texts
            if key in needed
        }
        index.change(db, ledger.held(db, ids), wanted, vectors)
        with store.writing(db):
            db.execute(f"DELETE FROM owed WHERE id {IN_LIST}", (as_list(ids),))

    def _entries(self, records: Iterable[Record]) -> tuple[dict[Passage, str], dict[str, str]]:
        """The digest of each passage that these records have, and the text behind each digest."""
        digests, texts = {}, {}
        for record in records:
            for part, (text, is_known) in enumerate(passages(record)):
                texts[key := digest(self.model, text)] = text
                scope = record.project_id + (ledger.KNOWN if is_known else "")
                digests[Passage(record.id, part, scope)] = key
        return digests, texts
