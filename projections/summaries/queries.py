"""Reading `session_summaries`."""

import json
import sqlite3
from collections.abc import Iterable

from msgspec import Struct

from memlog.database import IN_LIST, as_list
from memlog.events import Summary
from memlog.projections.rules import Commit, PullRequest
from memlog.projections.summaries.rows import matching, select

_TITLED = "(SELECT *, request AS title FROM session_summaries)"
_SECTIONS = ("investigated", "learned", "completed", "next_steps")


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


def sections_of(db: sqlite3.Connection, session: str) -> Summary:
    sql = f"SELECT {', '.join(_SECTIONS)} FROM session_summaries WHERE session_id = ?"
    row = dict(db.execute(sql, (session,)).fetchone() or {})
    return Summary(**{name: json.loads(items) for name, items in row.items()})
