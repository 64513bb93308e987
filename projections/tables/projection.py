"""The tables as a projection."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from memlog import database
from memlog.home import Home
from memlog.log.hiding import hidden_now
from memlog.log.store import EventLog, Position
from memlog.projections import store
from memlog.projections.comparison import differing_files
from memlog.projections.follower import Damaged, Progress, Projection, Stamp, follow
from memlog.projections.records import hidden_keys
from memlog.projections.setting_aside import set_aside_if_ahead
from memlog.projections.tables import schema
from memlog.projections.tables.batch import Batch

_BY_BATCH = ("stamps", "skipped", "changed_records")  # so a replay differs
_BATCH = 5000


class Tables(Projection):
    name = "tables"
    version = 5
    lock = "tables"

    def __init__(self, home: Home) -> None:
        self._home = home
        self.path = home.tables
        self._draft = home.path / ".memlog.db.draft"

    def stamp(self) -> Stamp | None:
        if not self.path.exists():
            return None
        with store.open_tables(self.path) as db:
            return store.read_stamp(db, self.name)

    def basis(self) -> str:
        return ""

    def advance(self, log: EventLog) -> Position | None:
        with store.open_tables(self.path) as db:
            after = store.position_of(db, self.name).seq
            if reached := log.last_of(after=after, limit=_BATCH):
                with store.writing(db):
                    Batch(db, log, after, reached.seq).apply()
                    store.write_stamp(db, self.name, Stamp(self.version, "", reached))
            return reached

    def rebuild(self, log: EventLog, progress: Progress) -> None:
        set_aside_if_ahead(log)
        with self._rebuilt(log, log.head(), progress) as fresh:
            if not database.is_sound(self.path):
                database.delete(self.path)
            # The backup API copies in one transaction. A rename would corrupt it for open readers.
            with store.open_tables(self.path, create=True) as db:
                db.execute("PRAGMA journal_mode = WAL")
                fresh.backup(db)

    def verify(self) -> None:
        if not database.is_sound(self.path):
            raise Damaged(self.name, "SQLite's own check fails")

    def differences(self, log: EventLog, progress: Progress) -> list[str]:
        """Of all in the file, since working tables that are wrong would spoil later rows."""
        with store.open_tables(self.path) as db:
            position = store.position_of(db, self.name)
            with self._rebuilt(log, position, progress) as fresh:
                return differing_files(db, fresh, but=_BY_BATCH)

    def erase(self, log: EventLog, seqs: Collection[int] | None) -> None:
        """Forgetting has deleted the rows, and this rewrites the file in place, for its readers.

        It is rebuilt if it may hold more: of a damaged event, or of one that it failed on.
        """
        follow(self, log, rebuild=seqs is None or not self._has_forgotten_all(log))
        with self._home.lock(self.lock), store.open_tables(self.path) as db:
            database.delete(self._draft)  # which a killed rebuild leaves
            database.scrub(db)

    def _has_forgotten_all(self, log: EventLog) -> bool:
        if not self.path.exists() or store.skipped(self.path):
            return False
        with store.open_tables(self.path) as db:
            return hidden_keys(db) == hidden_now(log).keys()

    @contextmanager
    def _rebuilt(
        self, log: EventLog, goal: Position, progress: Progress
    ) -> Iterator[sqlite3.Connection]:
        database.delete(self._draft)
        try:
            with store.open_tables(self._draft, create=True) as db:
                db.execute("PRAGMA journal_mode = OFF")
                with store.writing(db):
                    for statement in schema.statements(indexes=False):
                        db.execute(statement)
                    batch = Batch(db, log, 0, goal.seq, is_first=True)
                    batch.apply(lambda seq: progress(self.name, seq))
                    for name in (self.name, store.BUILT):
                        store.write_stamp(db, name, Stamp(self.version, "", goal))
                yield db
        finally:
            database.delete(self._draft)
