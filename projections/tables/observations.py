"""Reading `observations` and `observed_files`."""

import sqlite3
from collections.abc import Iterable

from memlog.database import IN_LIST, as_list
from memlog.events import CallUpdated, ToolCalled
from memlog.log.store import EventLog
from memlog.session.hindsight import Hindsight


def by_id(db: sqlite3.Connection, id_: int) -> sqlite3.Row | None:
    return next(db.execute("SELECT * FROM observations WHERE id = ?", (id_,)), None)


def imported_as(db: sqlite3.Connection, source: str, former_id: int) -> list[int]:
    """The id of the note that had this one in another tool, if there is one."""
    sql = "SELECT id FROM observations WHERE former_id = ? AND author = ? ORDER BY id DESC LIMIT 1"
    return [id_ for (id_,) in db.execute(sql, (former_id, source))]


def with_error(
    db: sqlite3.Connection, project_id: str, error: str, before: int, limit: int
) -> list[sqlite3.Row]:
    """The latest first."""
    sql = """SELECT * FROM observations WHERE project_id = ? AND error != '' AND error = ?
             AND NOT undone AND at < ? ORDER BY at DESC LIMIT ?"""
    return db.execute(sql, (project_id, error, before, limit)).fetchall()


def following(db: sqlite3.Connection, call: sqlite3.Row, until: int, limit: int) -> sqlite3.Cursor:
    sql = """SELECT * FROM observations WHERE session_id = ? AND (at, key) > (?, ?) AND at < ?
             ORDER BY at, key LIMIT ?"""
    return db.execute(sql, (call["session_id"], call["at"], call["key"], until, limit))


def latest_checks(db: sqlite3.Connection, project_id: str, limit: int) -> list[sqlite3.Row]:
    """The runs of checks that could be run again, and the refusals of such. The latest first."""
    sql = """SELECT id, session_id, at, command, folder, verifies, outcome, passed
             FROM observations WHERE project_id = ? AND command != ''
             AND NOT undone AND NOT corrected ORDER BY at DESC LIMIT ?"""
    return db.execute(sql, (project_id, limit)).fetchall()


def last_edits(
    db: sqlite3.Connection, session: str, project_id: str, paths: Iterable[str]
) -> dict[str, sqlite3.Row]:
    """A session's last change to each of these files that it has changed."""
    sql = f"""SELECT path, at, prompt_number
              FROM observations o CROSS JOIN observed_files USING (id)
              WHERE session_id = ? AND +project_id = ? AND modified AND path {IN_LIST}
              AND outcome = 'ok' AND NOT undone ORDER BY at"""
    return {row["path"]: row for row in db.execute(sql, (session, project_id, as_list(paths)))}


def count_by_type(db: sqlite3.Connection, project_id: str = "") -> dict[str, int]:
    """The commonest first."""
    sql = f"SELECT type, count(*) FROM observations {_of(project_id)} GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(db.execute(sql, (project_id,)))


def sizes(db: sqlite3.Connection) -> tuple[int, ...]:
    """The number of calls that have tool text, its characters, and those of their notes."""
    sql = """SELECT count(*), total(raw_size), total(length(title) + length(narrative)
                    + (SELECT total(length(value)) FROM json_each(facts)))
             FROM observations WHERE raw_size > 0"""
    return tuple(map(int, db.execute(sql).fetchone()))


def busiest_files(db: sqlite3.Connection, project_id: str, limit: int) -> list[sqlite3.Row]:
    sql = f"""SELECT path, project, sum(modified) AS modified, sum(NOT modified) AS read
              FROM observations JOIN observed_files USING (id) {_of(project_id)}
              GROUP BY project_id, path ORDER BY count(*) DESC, path LIMIT ?"""
    return db.execute(sql, (project_id, limit)).fetchall()


def paths_among(db: sqlite3.Connection, project_id: str, paths: Iterable[str]) -> list[str]:
    return _paths(db, project_id, f"path {IN_LIST}", as_list(paths))


def paths_ending(db: sqlite3.Connection, project_id: str, ending: str) -> list[str]:
    return _paths(db, project_id, "substr('/' || path, -length(?1)) = ?1", ending)


def paths_within(db: sqlite3.Connection, project_id: str, folder: str) -> list[str]:
    return _paths(db, project_id, "instr('/' || path, ?1)", folder)


def _paths(db: sqlite3.Connection, project_id: str, condition: str, value: str) -> list[str]:
    sql = f"""SELECT DISTINCT path FROM observed_files f WHERE {condition}
              AND ?2 IN ('', (SELECT project_id FROM observations WHERE id = f.id))"""
    return [path for (path,) in db.execute(sql, (value, project_id))]


def _of(project_id: str) -> str:
    return "WHERE project_id = ?" if project_id else "WHERE ? = ''"


def calls_of(log: EventLog, ids: Iterable[int]) -> dict[int, ToolCalled]:
    """The raw call behind each observation that has one, with all that was learnt of it later."""
    events = [event for event in log.events(seqs=ids) if isinstance(event.body, ToolCalled)]
    later = Hindsight(log.events(kinds=[CallUpdated], sessions={e.session for e in events}))
    return {e.seq: later.call(e.key, e.body) for e in events if isinstance(e.body, ToolCalled)}
