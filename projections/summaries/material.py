"""The recent rows of a session, from which its summary is made. Each list is oldest first."""

import sqlite3
from typing import NamedTuple

import msgspec

from memlog.projections.rules import Closing, Commit

_REPLIES = 200
_CALLS = 300
_CALL_COLUMNS = """id, key, at, prompt_number, type, title, action, outcome, reversed,
                   files_read, files_modified, commits"""


class Turn(NamedTuple):
    """A closing reply."""

    id: int
    key: str
    at: int
    number: int
    reversed: bool
    closing: Closing


class Amendment(NamedTuple):
    at: int
    source: str
    seq: int
    content: str


def closing_replies(db: sqlite3.Connection, session: str) -> list[Turn]:
    """Those that a hook saw end a turn, or else that nothing of the agent's follows in theirs."""
    rows = db.execute(
        """SELECT id, key, at, prompt_number, reversed, closing FROM (
               SELECT * FROM replies WHERE session_id = :session AND type != 'compaction'
               ORDER BY at DESC, key DESC LIMIT :n
           ) AS r
           WHERE ended_turn OR (
               r.prompt_number IS NOT (
                   SELECT prompt_number FROM observations WHERE session_id = :session
                   AND at > r.at AND subagent = '' AND action != '' ORDER BY at, key LIMIT 1)
               AND r.prompt_number IS NOT (
                   SELECT prompt_number FROM replies WHERE session_id = :session
                   AND type != 'compaction' AND (at, key) > (r.at, r.key) ORDER BY at, key LIMIT 1))
           ORDER BY at, key""",
        {"session": session, "n": _REPLIES},
    )
    return [Turn._make((*row[:5], msgspec.json.decode(row[5], type=Closing))) for row in rows]


def recent_calls(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    """With the commits and decisions from further back."""
    select = f"SELECT {_CALL_COLUMNS} FROM observations WHERE session_id = :session"
    return db.execute(
        f"""SELECT * FROM ({select} ORDER BY at DESC, key DESC LIMIT :n)
            UNION SELECT * FROM ({select} AND weight = 3 ORDER BY at DESC, key DESC LIMIT 20)
            ORDER BY at, key""",
        {"session": session, "n": _CALLS},
    ).fetchall()


def commits_of(call: sqlite3.Row) -> list[Commit]:
    return msgspec.json.decode(call["commits"], type=list[Commit])


def amendments_of(
    db: sqlite3.Connection, session: str, kind: str, limit: int = 50
) -> list[Amendment]:
    rows = db.execute(
        """SELECT at, source, seq, content FROM amendments WHERE target = ? AND kind = ?
           ORDER BY at DESC, source DESC LIMIT ?""",
        (session, kind, limit),
    )
    return sorted(map(Amendment._make, rows))
