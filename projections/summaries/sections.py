"""Reading `session_summaries`."""

import json
import sqlite3

from memlog.events import Summary

_SECTIONS = ("investigated", "learned", "completed", "next_steps")


def sections_of(db: sqlite3.Connection, session: str) -> Summary:
    sql = f"SELECT {', '.join(_SECTIONS)} FROM session_summaries WHERE session_id = ?"
    row = dict(db.execute(sql, (session,)).fetchone() or {})
    return Summary(**{name: json.loads(items) for name, items in row.items()})
