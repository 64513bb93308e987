"""The tables as a projection."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memlog import database
from memlog.home import Home
from memlog.log.hiding import hidden_now
from memlog.log.store import EventLog, Position
from memlog.projections import store
from memlog.projections.comparison import differing_files
from memlog.projections.follower import Damaged, Progress, Projection, Stamp, follow
from memlog.projections.keeping import keep_if_ahead
from memlog.projections.records import hidden_keys
from memlog.projections.summaries.projection import Summaries
from memlog.projections.tables import readings
from memlog.projections.tables.batch import Batch
from memlog.projections.tables.routing import apply_rows

PUBLIC = (
    *("projects", "sdk_sessions", "user_prompts", "replies"),
    *("observations", "observed_files", "memories"),
)
_BY_BATCH = ("stamps", "skipped", "changed_records", "changed_sessions")  # so a replay differs
_BATCH = 1000


class Tables(Projection):
    name = "tables"
    version = 3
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
            return self._advance(db, log, log.head())

    def rebuild(self, log: EventLog, progress: Progress) -> None:
        """Summaries share the file and are made from the tables, so they are rebuilt too."""
        keep_if_ahead(log)
        with self._rebuilt(log, log.head(), progress) as fresh:
            with store.writing(fresh):
                Summaries(self._home).build_in(fresh, log, progress)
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
                if store.position_of(db, Summaries.name) == position:
                    with store.writing(fresh):
                        Summaries(self._home).build_in(fresh, log, progress)
                return differing_files(db, fresh, but=_BY_BATCH)

    def erase(self, log: EventLog) -> None:
        """Forgetting has deleted the rows, and this rewrites the file in place, for its readers.

        It is rebuilt if it may hold more: of a damaged event, or of one that it failed on.
        """
        follow(self, log, rebuild=not self._has_forgotten_all(log))
        follow(Summaries(self._home), log)
        with self._home.lock(self.lock), store.open_tables(self.path) as db:
            database.delete(self._draft)  # which a killed rebuild leaves
            database.scrub(db)

    def _has_forgotten_all(self, log: EventLog) -> bool:
        if not database.is_sound(self.path) or store.skipped(self.path) or log.damaged():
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
                database.run_script(db, Path(__file__).with_name("schema.sql").read_text("utf-8"))
                store.write_stamp(db, self.name, Stamp(self.version, "", Position()))
                while position := self._advance(db, log, goal):
                    progress(self.name, position.seq)
                yield db
        finally:
            database.delete(self._draft)

    def _advance(self, db: sqlite3.Connection, log: EventLog, goal: Position) -> Position | None:
        after = store.position_of(db, self.name)
        if not (reached := log.last_of(after=after.seq, through=goal.seq, limit=_BATCH)):
            return None
        rows = list(log.rows(after=after.seq, through=reached.seq))
        ready = readings.of_batch(log, after.seq, reached.seq, goal.seq, _BATCH)
        with store.writing(db):
            if rows:  # or all of them are damaged
                apply_rows(Batch(db, log, reached.seq, ready), rows)
            store.write_stamp(db, self.name, Stamp(self.version, "", reached))
        return reached
