"""Reading `user_prompts` and `replies`."""

import json
import sqlite3
from collections.abc import Iterable

from memlog.database import IN_LIST, as_list


def seqs_of(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, list[int]]:
    """Of the copies that make up each of these messages."""
    sql = f"""SELECT id, seqs FROM user_prompts WHERE id {IN_LIST}
              UNION ALL SELECT id, seqs FROM replies WHERE id {IN_LIST}"""
    listed = as_list(ids)
    return {id_: json.loads(seqs) for id_, seqs in db.execute(sql, (listed, listed))}


def between(
    db: sqlite3.Connection, session: str, start: int, end: int, limit: int
) -> list[sqlite3.Row]:
    """The last messages in a span of time, oldest first."""
    span = "WHERE session_id = ?1 AND at >= ?2 AND at < ?3"
    sql = f"""SELECT key, 'user' AS author, content, at FROM user_prompts {span}
              UNION ALL SELECT key, 'agent', content, at FROM replies {span}
              AND type != 'compaction'
              ORDER BY at DESC LIMIT ?4"""
    return db.execute(sql, (session, start, end, limit)).fetchall()[::-1]


def prompts_saying(db: sqlite3.Connection, project_id: str, text: str) -> dict[str, list[int]]:
    """For each session, the seqs of the copies of one prompt that has these very words."""
    sql = """SELECT session_id, seqs FROM user_prompts
             WHERE project_id = ? AND instr(lower(content), lower(?))"""
    return {session: json.loads(seqs) for session, seqs in db.execute(sql, (project_id, text))}


def outlines_of(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    """Each message and call of a session, without its text."""
    sql = """SELECT at, key, id, 'prompt' AS kind, seqs, 0 AS weighty, length(content) AS characters
             FROM user_prompts WHERE session_id = ?1 AND NOT undone
             UNION ALL SELECT at, key, id, 'reply', seqs, weight > 2, length(content)
             FROM replies WHERE session_id = ?1 AND NOT undone AND type != 'compaction'
             UNION ALL SELECT at, key, id, 'call', '[]', weight >= 2, 0
             FROM observations WHERE session_id = ?1 AND NOT undone AND length(action)"""
    return db.execute(sql, (session,)).fetchall()


def talk_without_lessons(db: sqlite3.Connection, most: int) -> dict[str, int]:
    """The characters that were said in each session with no lesson, `most` to a message."""
    sql = """SELECT session_id, sum(min(length(content), ?1)) + (
                 SELECT total(min(length(content), ?1)) FROM user_prompts
                 WHERE session_id = r.session_id)
             FROM replies r WHERE weight >= 2 AND type = 'reply'
             AND session_id NOT IN (SELECT session_id FROM mentions) GROUP BY session_id"""
    return {session: int(size) for session, size in db.execute(sql, (most,))}


def next_prompt(db: sqlite3.Connection, session: str, after: int) -> sqlite3.Row | None:
    sql = """SELECT * FROM user_prompts WHERE session_id = ? AND at > ? AND NOT undone
             ORDER BY at LIMIT 1"""
    return next(db.execute(sql, (session, after)), None)
