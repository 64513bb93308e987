"""The summaries as a projection. They are made from the tables, and trail them."""

import sqlite3
from pathlib import Path
from typing import Protocol

from memlog import database
from memlog.database import IN_LIST, as_list
from memlog.events import SessionStarted
from memlog.home import Home
from memlog.log.store import EventLog, Position
from memlog.projections import store
from memlog.projections.comparison import differing, digests
from memlog.projections.follower import Progress, Projection, Stamp
from memlog.projections.foresight import commands, index
from memlog.projections.instructions import projection as instructions
from memlog.projections.summaries import decisions, rows
from memlog.projections.summaries.composing import Composed, compose
from memlog.projections.summaries.corrections import correction_of
from memlog.projections.tables.batch import skipping_failure


class Part(Protocol):
    """A module that derives more tables from each session, once its pieces of work are written."""

    SCHEMA: str  # which drops its tables first
    TABLES: tuple[str, ...]

    def write(self, db: sqlite3.Connection, log: EventLog, session_id: str) -> None:
        """Replace the session's rows. It may be gone."""


_PARTS: tuple[Part, ...] = (commands, index)
_PUBLIC = ("instructions", *Composed._fields, *(table for part in _PARTS for table in part.TABLES))
_BATCH = 200


class Summaries(Projection):
    name = "summaries"
    version = 2
    lock = "tables"

    def __init__(self, home: Home) -> None:
        self.path = home.tables

    def stamp(self) -> Stamp | None:
        if not self.path.exists():
            return None
        with store.open_tables(self.path) as db:
            return store.read_stamp(db, self.name)

    def basis(self) -> str:
        return ""

    def advance(self, log: EventLog) -> Position | None:
        with store.open_tables(self.path) as db:
            if store.position_of(db, self.name) == store.position_of(db, "tables"):
                return None
            with store.writing(db):
                return self._advance(db, log)

    def rebuild(self, log: EventLog, progress: Progress) -> None:
        with store.open_tables(self.path) as db, store.writing(db):
            self.build_in(db, log, progress)

    def differences(self, log: EventLog, progress: Progress) -> list[str]:
        with store.open_tables(self.path) as db:
            db.execute("BEGIN IMMEDIATE")  # and never committed
            while self._advance(db, log):
                pass
            live = {table: digests(db, table) for table in _PUBLIC}
            self.build_in(db, log, progress)
            return [line for t in _PUBLIC for line in differing(t, live[t], digests(db, t))]

    def erase(self, log: EventLog) -> None:
        """They went with the tables, whose file they share."""

    def build_in(self, db: sqlite3.Connection, log: EventLog, progress: Progress) -> None:
        """Within the caller's transaction, so readers see the old summaries until it commits."""
        database.run_script(db, Path(__file__).with_name("schema.sql").read_text("utf-8"))
        for part in _PARTS:
            database.run_script(db, part.SCHEMA)
        instructions.create(db)
        store.write_stamp(db, self.name, Stamp(self.version, "", Position()))
        while position := self._advance(db, log):
            progress(self.name, position.seq)

    def _advance(self, db: sqlite3.Connection, log: EventLog) -> Position | None:
        after, goal = store.position_of(db, self.name), store.position_of(db, "tables")
        if after == goal:
            return None
        sessions, reached = store.changed(db, log, "changed_sessions", after, goal, _BATCH)
        undecided: set[str] = set()
        for session in sessions:
            what = f"the summary of session {session}"
            db.execute("DELETE FROM skipped WHERE what = ?", (what,))
            with skipping_failure(what, db):
                changed, projects = _write(db, log, session)
                store.mark(db, "changed_records", changed, reached.seq)
                undecided |= projects
                for part in _PARTS:
                    part.write(db, log, session)
        for project in undecided:
            store.mark(db, "changed_records", decisions.settle(db, project), reached.seq)
        instructions.update(db, sessions)
        store.write_stamp(db, self.name, Stamp(self.version, "", reached))
        return reached


def _write(db: sqlite3.Connection, log: EventLog, session_id: str) -> tuple[list[int], set[str]]:
    """Returns the ids that changed, and the projects whose decisions did."""
    sql = "SELECT * FROM sdk_sessions WHERE sdk_session_id = ? AND summary_id NOTNULL"
    session = db.execute(sql, (session_id,)).fetchone()
    starts = [row.key for row in log.outlines(kinds=[SessionStarted], sessions=[session_id])]
    # A summary is forgotten by its session's starts, and a later start doesn't bring it back.
    hidden = db.execute(f"SELECT 1 FROM hidden WHERE key {IN_LIST}", (as_list(starts),)).fetchone()
    made = compose(db, session, correction_of(db, starts)) if session and not hidden else Composed()
    changed = {
        table: rows.replace(db, table, session_id, new) for table, new in made._asdict().items()
    }
    ids = [row["id"] for t in ("session_summaries", "work", "decisions") for row in changed[t]]
    return ids, {row["project_id"] for row in changed["decisions"]}
