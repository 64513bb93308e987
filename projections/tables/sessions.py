"""Reading `sdk_sessions` and `session_summaries`."""

import sqlite3
from collections.abc import Iterable

import msgspec

from memlog import clock
from memlog.database import IN_LIST, as_list
from memlog.events import Place, Summary
from memlog.projections.tables import rows
from memlog.session.model import SessionSummary

_LIVE_FOR = 2 * clock.HOUR  # of silence, since a killed session never says that it has ended


def by_id(db: sqlite3.Connection, session: str) -> sqlite3.Row | None:
    return next(db.execute("SELECT * FROM sdk_sessions WHERE sdk_session_id = ?", (session,)), None)


def place_of(db: sqlite3.Connection, session: str) -> Place | None:
    row = by_id(db, session)
    return msgspec.json.decode(row["place"], type=Place | None) if row else None


def ids(db: sqlite3.Connection, project_id: str = "") -> list[str]:
    """Of one project's sessions, or of all."""
    sql = "SELECT sdk_session_id FROM sdk_sessions WHERE ? IN ('', project_id)"
    return [id_ for (id_,) in db.execute(sql, (project_id,))]


def agents(db: sqlite3.Connection, project_id: str = "") -> list[str]:
    return _latest_first(db, "agent", project_id)


def branches(db: sqlite3.Connection, project_id: str = "") -> list[str]:
    return _latest_first(db, "branch", project_id)


def _latest_first(db: sqlite3.Connection, column: str, project_id: str) -> list[str]:
    sql = f"""SELECT {column} FROM sdk_sessions WHERE ? IN ('', project_id) AND {column} != ''
              GROUP BY 1 ORDER BY max(last_at) DESC, 1"""
    return [value for (value,) in db.execute(sql, (project_id,))]


def summaries(db: sqlite3.Connection, session_ids: Iterable[str]) -> dict[str, SessionSummary]:
    where = f"session_id {IN_LIST}"
    found = rows.select(db, SessionSummary, "session_summaries", where, as_list(session_ids))
    return {summary.session_id: summary for summary in found}


def summary(db: sqlite3.Connection, session: str) -> SessionSummary | None:
    return summaries(db, [session]).get(session)


def sections_of(db: sqlite3.Connection, session: str) -> Summary:
    return found.sections if (found := summary(db, session)) else Summary()


def latest(db: sqlite3.Connection, project_id: str, since: int, until: int) -> list[str]:
    """Of those that were active in a span of time, newest first. No project means all of them."""
    sql = """SELECT sdk_session_id FROM sdk_sessions WHERE last_at >= ?2 AND first_at <= ?3
             AND (?1 IN ('', project_id)
                  OR sdk_session_id IN (SELECT session_id FROM pieces WHERE project_id = ?1))
             ORDER BY last_at DESC, sdk_session_id"""
    return [id_ for (id_,) in db.execute(sql, (project_id, since, until))]


def is_live(row: sqlite3.Row, now: int) -> bool:
    return bool(row["status"] == "active" and row["last_at"] > now - _LIVE_FOR)


def live(db: sqlite3.Connection, now: int) -> list[sqlite3.Row]:
    sql = "SELECT * FROM sdk_sessions WHERE status = 'active' AND last_at > ? ORDER BY last_at DESC"
    return db.execute(sql, (now - _LIVE_FOR,)).fetchall()
