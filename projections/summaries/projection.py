"""The summaries as a projection. They are made from the tables, and trail them."""

import sqlite3
from pathlib import Path

from msgspec.structs import asdict

from memlog import clock, database
from memlog.database import IN_LIST, as_list
from memlog.events import SessionStarted, Summary
from memlog.home import Home
from memlog.log.store import EventLog, Position
from memlog.projections import store
from memlog.projections.comparison import differing, digests
from memlog.projections.follower import Progress, Projection, Stamp
from memlog.projections.instructions import projection as instructions
from memlog.projections.summaries.composing import compose
from memlog.projections.tables.batch import skipping_failure

_PUBLIC = ("instructions", "session_summaries", "next_steps")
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
        instructions.create(db)
        store.write_stamp(db, self.name, Stamp(self.version, "", Position()))
        while position := self._advance(db, log):
            progress(self.name, position.seq)

    def _advance(self, db: sqlite3.Connection, log: EventLog) -> Position | None:
        after, goal = store.position_of(db, self.name), store.position_of(db, "tables")
        if after == goal:
            return None
        sessions, reached = store.changed(db, log, "changed_sessions", after, goal, _BATCH)
        for session in sessions:
            what = f"the summary of session {session}"
            db.execute("DELETE FROM skipped WHERE what = ?", (what,))
            with skipping_failure(what, db):
                store.mark(db, "changed_records", _write(db, log, session), reached.seq)
        instructions.update(db, sessions)
        store.write_stamp(db, self.name, Stamp(self.version, "", reached))
        return reached


def _write(db: sqlite3.Connection, log: EventLog, session_id: str) -> list[int]:
    """Returns the ids that changed."""
    old = db.execute("SELECT id FROM session_summaries WHERE session_id = ?", (session_id,))
    changed = [id_ for (id_,) in old]
    db.execute("DELETE FROM session_summaries WHERE session_id = ?", (session_id,))
    db.execute("DELETE FROM next_steps WHERE session_id = ?", (session_id,))
    session = db.execute(
        "SELECT * FROM sdk_sessions WHERE sdk_session_id = ?", (session_id,)
    ).fetchone()
    if not (session and session["summary_id"]) or _is_forgotten(db, log, session_id):
        return changed
    if not (made := compose(db, log, session_id)):
        return changed
    store.put(
        db,
        "session_summaries",
        {
            "id": session["summary_id"],
            "session_id": session_id,
            **{column: session[column] for column in ("project", "project_id", "agent")},
            "at": session["last_at"],
            "created_at": clock.to_iso(session["last_at"]),
            "author": made.author,
            "corrected": made.corrected,
            "one_off": made.one_off,
            **asdict(made.summary),
            "finished": made.finished,
            "content": _as_text(made.summary, made.earlier),
        },
    )
    for position, step in enumerate(made.steps):
        store.put(
            db, "next_steps", {**step._asdict(), "session_id": session_id, "position": position}
        )
    return [*changed, session["summary_id"]]


def _is_forgotten(db: sqlite3.Connection, log: EventLog, session: str) -> bool:
    """A summary is forgotten by its session's starts, and a later start doesn't bring it back."""
    starts = as_list(row.key for row in log.outlines(kinds=[SessionStarted], sessions=[session]))
    return bool(db.execute(f"SELECT 1 FROM hidden WHERE key {IN_LIST}", (starts,)).fetchone())


def _as_text(summary: Summary, earlier: tuple[str, ...]) -> str:
    sections = {
        "Completed": summary.completed,
        "Learned": summary.learned,
        "Next steps": summary.next_steps,
        "Investigated": summary.investigated,
        "Earlier": earlier,
    }
    return "\n".join(
        f"{heading}:\n" + "\n".join(f"- {item}" for item in items)
        for heading, items in sections.items()
        if items
    )
