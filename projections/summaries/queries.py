"""A project's latest sessions, and the steps that they leave open."""

import json
import sqlite3

from memlog.projections.summaries.steps import NextStep, Statement, open_steps

_SESSIONS = 10
_ONE_OFFS = 3
_SESSIONS_WITH_STEPS = 5


def recent_summaries(
    db: sqlite3.Connection, project_id: str, leading: str = ""
) -> list[sqlite3.Row]:
    """The `leading` session, then a person's, newest first, and only then scripted one-off runs."""
    select = """SELECT s.*, place FROM session_summaries s
                JOIN sdk_sessions ON sdk_session_id = session_id WHERE s.project_id = ?"""
    rows = db.execute(f"{select} AND session_id = ?", (project_id, leading)).fetchall()
    sql = f"{select} AND one_off = ? AND session_id != ? ORDER BY at DESC, session_id LIMIT ?"
    rows += db.execute(sql, (project_id, False, leading, _SESSIONS))
    rows += db.execute(sql, (project_id, True, leading, max(_ONE_OFFS, _SESSIONS - len(rows))))
    return rows


def steps_left_open(db: sqlite3.Connection, summaries: list[sqlite3.Row]) -> list[NextStep]:
    """Without those that a later session finished."""
    finished = [
        Statement(*pair) for summary in summaries for pair in json.loads(summary["finished"])
    ]
    sql = "SELECT id, text, source, at FROM next_steps WHERE session_id = ? ORDER BY position"
    leaving = [summary for summary in summaries if summary["next_steps"] != "[]"]
    steps = (
        NextStep._make(row)
        for summary in leaving[:_SESSIONS_WITH_STEPS]
        for row in db.execute(sql, (summary["session_id"],))
    )
    return open_steps(steps, finished)
