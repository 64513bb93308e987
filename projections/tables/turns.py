"""Putting a session's records into turns. The cost follows what is late, not the session's size."""

import sqlite3
from itertools import groupby

from memlog.projections.rules import WINDOW, Step, types_in_turn
from memlog.projections.tables.batch import Batch, skipping_failure

# Any source's copy of a prompt opens its turn, so the sources' clocks need not agree.
_TURN_AT = """coalesce((
    SELECT p.prompt_number FROM copies c JOIN user_prompts p ON p.id = c.record
    WHERE c.kind = 'prompt' AND c.session = :session AND c.at <= r.at
    ORDER BY c.at DESC, c.key DESC LIMIT 1), 0)"""

_STEPS = """SELECT id, prompt_number, author, type, type_alone, verifies, passed,
                   files_modified != '[]' AS is_edit
            FROM observations WHERE session_id = :session"""


def outline_of(db: sqlite3.Connection, session: str) -> list[sqlite3.Row]:
    """Each message and call, with whether it ends a turn, whether it weighs, and its length."""
    sql = """SELECT at, key, id, 'prompt', 0, 0, length(content)
             FROM user_prompts WHERE session_id = ?1
             UNION ALL SELECT at, key, id, 'reply', ended_turn, type = 'decision', length(content)
             FROM replies WHERE session_id = ?1 AND type != 'compaction'
             UNION ALL SELECT at, key, id, 'call', 0, weight >= 2, 0
             FROM observations WHERE session_id = ?1 AND action != ''
          """
    return db.execute(sql, (session,)).fetchall()


def arrange(batch: Batch, session: str, since: int) -> None:
    span = {"session": session, "since": since}
    _number_prompts(batch, span)
    for table in ("replies", "observations"):
        batch.db.execute(
            f"""UPDATE {table} AS r SET prompt_number = {_TURN_AT}
                WHERE session_id = :session AND at >= :since AND prompt_number != {_TURN_AT}""",
            span,
        )
    with skipping_failure(f"the types in session {session}", batch.db):
        _type_calls(batch, span)


def _number_prompts(batch: Batch, span: dict[str, object]) -> None:
    prompts = """SELECT id, prompt_number, given, given_alone, turn, title
                 FROM user_prompts WHERE session_id = :session"""
    previous = batch.db.execute(
        f"{prompts} AND at < :since ORDER BY at DESC, key DESC LIMIT 1", span
    ).fetchone()
    later = batch.db.execute(f"{prompts} AND at >= :since ORDER BY at, key", span).fetchall()
    for number, prompt in enumerate(later, previous["prompt_number"] + 1 if previous else 1):
        given = _given(prompt, previous)
        if (number, given) != (prompt["prompt_number"], prompt["given"]):
            sql = "UPDATE user_prompts SET prompt_number = ?, given = ? WHERE id = ?"
            batch.db.execute(sql, (number, given, prompt["id"]))
        previous = prompt


def _given(prompt: sqlite3.Row, previous: sqlite3.Row | None) -> str:
    """A hook tells a prompt typed mid-turn only by the running turn's id.

    A slash command always opens a turn, though some clients leave the last one's id on it.
    """
    shares_turn = previous and prompt["turn"] and prompt["turn"] == previous["turn"]
    if shares_turn and prompt["given_alone"] == "turn" and not prompt["title"].startswith("/"):
        return "mid_turn"
    return str(prompt["given_alone"])


def _type_calls(batch: Batch, span: dict[str, object]) -> None:
    """One window back may change type, and the window before that is read only as its context."""
    earlier = batch.db.execute(
        f"{_STEPS} AND at < :since ORDER BY at DESC, key DESC LIMIT {2 * WINDOW}", span
    ).fetchall()
    later = batch.db.execute(f"{_STEPS} AND at >= :since ORDER BY at, key", span).fetchall()
    settled = {row["id"] for row in earlier[WINDOW:]}
    for number, rows in groupby([*reversed(earlier), *later], lambda row: row["prompt_number"]):
        calls = list(rows)
        prompt = batch.db.execute(
            "SELECT content FROM user_prompts WHERE session_id = ? AND prompt_number = ?",
            (span["session"], number),
        ).fetchone()
        steps = [
            Step(c["type_alone"], bool(c["is_edit"]), c["verifies"], bool(c["passed"]))
            for c in calls
        ]
        for call, type_ in zip(
            calls, types_in_turn(prompt[0] if prompt else "", steps), strict=True
        ):
            if call["author"] == "rules" and call["type"] != type_ and call["id"] not in settled:
                batch.db.execute(
                    "UPDATE observations SET type = ? WHERE id = ?", (type_, call["id"])
                )
                batch.changed.add(call["id"])
