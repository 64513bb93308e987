"""Reading `session_summaries`."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from memlog.database import IN_LIST, as_list
from memlog.projections.rules import Commit, PullRequest
from memlog.projections.summaries.rows import matching, select
from memlog.projections.summaries.steps import open_steps

_SESSIONS = 10
_ONE_OFFS = 3
_TITLED = "(SELECT *, request AS title FROM session_summaries)"


class Account(Struct, frozen=True):
    """A session in brief."""

    id: int  # of its summary
    session_id: str
    project: str
    project_id: str
    agent: str
    at: int  # of its last activity
    one_off: bool
    author: str  # rules, model or import
    title: str
    outcome: str
    commits: tuple[Commit, ...]
    pull_requests: tuple[PullRequest, ...]
    tickets: tuple[str, ...]


def accounts(db: sqlite3.Connection, session_ids: Iterable[str]) -> dict[str, Account]:
    found = select(db, Account, f"{_TITLED} WHERE session_id {IN_LIST}", as_list(session_ids))
    return {account.session_id: account for account in found}


def latest_accounts(
    db: sqlite3.Connection,
    project_id: str = "",
    *,
    since: int = 0,
    scripted: bool | None = None,
    limit: int = 10,
) -> list[Account]:
    """Newest first. No project means all of them."""
    where, values = matching(project_id=project_id or None, one_off=scripted)
    rest = f"{_TITLED} WHERE {where} AND at >= ? ORDER BY at DESC, session_id LIMIT ?"
    return select(db, Account, rest, *values, since, limit)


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


class NextStep(NamedTuple):
    id: str
    text: str
    source: str
    at: int


def steps_left_open(db: sqlite3.Connection, summaries: list[sqlite3.Row]) -> list[NextStep]:
    steps = open_steps(db, summaries[0]["project_id"]) if summaries else []
    return [NextStep(step.id, step.text, step.source, step.at) for step in steps]
