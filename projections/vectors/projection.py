"""The vector index as a projection. One process owns it: two on one Chroma folder lose vectors."""

import sqlite3
from collections import defaultdict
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
from memlog.projections.vectors.collections import Collections, Passage
from memlog.projections.vectors.embedder import Embedder
from memlog.projections.vectors.passages import digest, passages

_TAKEN = "taken"  # the stamp up to which changes have been entered as owed

Entry = tuple[str, bytes]  # a passage's project and digest


class Vectors:
    name = ledger.NAME
    version = ledger.VERSION
    lock = "vectors-writer"

    def __init__(self, home: Home, embedder: Embedder) -> None:
        self._home = home
        self._embedder = embedder
        self.model = embedder.model
        self._generations = Generations(home.chroma)
        self._live: Collections | None = None

    def nearest(
        self, text: str, projects: Sequence[str] | None, limit: int
    ) -> dict[int, float] | None:
        """None while there is no index of this model to ask. Any thread may call it."""
        live = self._live
        return live.nearest(self._embedder.embed(text), projects, limit) if live else None

    def is_just_behind(self) -> bool:
        """Whether it is closed, or lacks a little. False while it works through a backlog."""
        if not (live := self._live):
            return True
        with ledger.open_ledger(live.path) as db, store.open_tables(self._home.tables) as tables:
            lag = store.position_of(tables, "summaries").seq - store.position_of(db, self.name).seq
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
            stamp = ledger.read_stamp(self._home)
            ours = (
                stamp and stamp.version <= self.version and stamp.basis.endswith(f" {self.model}")
            )
            if path and ours and not self._live:
                self._live = Collections(path)
            if self._live:
                with ledger.open_ledger(self._live.path) as db:
                    if self._live.count() != db.execute("SELECT count(*) FROM held").fetchone()[0]:
                        raise Damaged(self.name, "it has lost vectors")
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
        fresh, old = Collections(path), self._live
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
        with ledger.open_ledger(self._live.path) as db:
            digests = {
                (row["id"], row["part"]): row["digest"] for row in db.execute("SELECT * FROM held")
            }
        held = {
            passage: (project, digests.get(passage))
            for passage, project in self._live.contents().items()
        }
        return differing(self.name, held, expected)

    def _advance(self, collections: Collections, log: EventLog) -> Position | None:
        with (
            ledger.open_ledger(collections.path) as db,
            store.open_tables(self._home.tables) as tables,
        ):
            taken = self._take_changes(db, tables, log)
            stamp = store.read_stamp(db, self.name)
            assert stamp
            owed = db.execute("SELECT id FROM owed ORDER BY at DESC LIMIT ?", (ledger.BATCH,))
            ids = [id_ for (id_,) in owed]
            if ids:
                self._settle(db, collections, ids, records_by_id(tables, ids).values())
                return stamp.position
            if stamp.position == taken:
                return None
            store.write_stamp(db, self.name, stamp._replace(position=taken))
            return taken

    def _take_changes(
        self, db: sqlite3.Connection, tables: sqlite3.Connection, log: EventLog
    ) -> Position:
        after, goal = store.position_of(db, _TAKEN), store.position_of(tables, "summaries")
        if not log.holds(after):
            raise Damaged(self.name, "the log was restored from a backup")
        while after.seq < goal.seq:
            ids, after = store.changed(tables, log, "changed_records", after, goal, 2000)
            records = records_by_id(tables, ids)
            held = {
                id_
                for (id_,) in db.execute(f"SELECT id FROM held WHERE id {IN_LIST}", (as_list(ids),))
            }
            owed = {id_: record.at for id_, record in records.items() if passages(record)}
            with store.writing(db):
                db.executemany(
                    "REPLACE INTO owed VALUES (?, ?)", (dict.fromkeys(held, 2**62) | owed).items()
                )
                store.write_stamp(db, _TAKEN, Stamp(self.version, "", after))
        return after

    def _settle(
        self,
        db: sqlite3.Connection,
        collections: Collections,
        ids: list[int],
        records: Iterable[Record],
    ) -> None:
        rows = db.execute(f"SELECT * FROM held WHERE id {IN_LIST}", (as_list(ids),))
        held = {(id_, part): (project, digest_) for id_, part, project, digest_ in rows}
        wanted, texts = self._entries(records)
        stale = {
            passage: entry
            for passage, entry in held.items()
            if wanted.get(passage, ("-",))[0] != entry[0]
        }
        missing = {
            passage: entry for passage, entry in wanted.items() if held.get(passage) != entry
        }
        needed = {digest_: texts[digest_] for _, digest_ in missing.values()}
        vectors = cache.cached(
            self._home, needed, lambda text: self._embedder.embed(text).tobytes()
        )
        for project, group in _by_project(stale).items():
            collections.remove(project, group)
        for project, group in _by_project(missing).items():
            collections.put(
                project, group, [np.frombuffer(vectors[missing[p][1]], np.float32) for p in group]
            )
        with store.writing(db):
            db.executemany("DELETE FROM held WHERE id = ? AND part = ?", stale)
            db.executemany(
                "REPLACE INTO held VALUES (?, ?, ?, ?)", ((*p, *e) for p, e in missing.items())
            )
            db.execute(f"DELETE FROM owed WHERE id {IN_LIST}", (as_list(ids),))

    def _entries(self, records: Iterable[Record]) -> tuple[dict[Passage, Entry], dict[bytes, str]]:
        """What the index should hold of these records, and the text behind each digest."""
        entries, texts = {}, {}
        for record in records:
            for part, text in enumerate(passages(record)):
                texts[key := digest(self.model, text)] = text
                entries[record.id, part] = record.project_id, key
        return entries, texts


def _by_project(entries: dict[Passage, Entry]) -> dict[str, list[Passage]]:
    groups = defaultdict(list)
    for passage, (project, _) in entries.items():
        groups[project].append(passage)
    return groups
