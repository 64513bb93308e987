"""`work`: the pieces of work, each a turn or a run of turns with one aim."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from memlog import clock
from memlog.database import IN_LIST, as_list
from memlog.projections.rules import Commit, PullRequest
from memlog.projections.summaries.rows import matching, select


class Check(Struct, frozen=True):
    id: int  # of the call
    kind: str  # tests, lint, types or build
    passed: bool
    text: str
    is_current: bool  # no code has changed since


class Work(Struct, frozen=True, kw_only=True):
    id: int  # of its first prompt, or of the summary in a session without one
    session_id: str
    project: str
    project_id: str
    agent: str
    one_off: bool  # a program's single prompt, with nobody at the keyboard
    branch: str
    first_at: int
    last_at: int
    first_prompt: int  # prompt numbers, both included
    last_prompt: int
    author: str  # rules, model or import
    title: str
    asked: str  # the start of its prompts, as they were given
    outcome: str  # empty where nothing can be said for sure
    why: str
    failures: tuple[str, ...]
    check: Check | None
    files_changed: tuple[str, ...]  # the most important first
    files_read: tuple[str, ...]  # and not changed
    names: dict[str, tuple[str, ...]]  # what its calls showed each file to define
    commits: tuple[Commit, ...]
    pull_requests: tuple[PullRequest, ...]
    tickets: tuple[str, ...]


class Evidence(NamedTuple):
    """Something that may settle a step which was named before it."""

    at: int
    # done or withdrawn: `text` says so; closed: a model found the step `text` done;
    # did: `text` is a kind of check that passed, or the name of a plan or filed to-do taken up;
    # merged: `text` is a branch, or "#" and a pull request's number
    kind: str
    text: str
    branch: str


class Sequel(Struct, frozen=True):
    """What a piece of work means for earlier steps."""

    id: int
    branch: str
    pull_requests: tuple[PullRequest, ...]
    evidence: tuple[Evidence, ...]


def by_ids(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, Work]:
    return {each.id: each for each in select(db, Work, f"work WHERE id {IN_LIST}", as_list(ids))}


def of_session(db: sqlite3.Connection, session_id: str) -> list[Work]:
    return select(db, Work, "work WHERE session_id = ? ORDER BY first_prompt", session_id)


def containing(db: sqlite3.Connection, session_id: str, prompt_number: int) -> Work | None:
    """The piece that a record belongs to. What precedes the first prompt is the first piece's."""
    rest = "work WHERE session_id = ? AND last_prompt >= ? ORDER BY first_prompt LIMIT 1"
    return next(iter(select(db, Work, rest, session_id, prompt_number)), None)


def latest(
    db: sqlite3.Connection,
    project_id: str = "",
    branch: str | None = None,
    *,
    since: int = 0,
    until: int = clock.LATEST,
    scripted: bool | None = None,
    limit: int = 20,
) -> list[Work]:
    """Newest first, by the time at which each ended. No project means all of them."""
    where, values = matching(project_id=project_id or None, branch=branch, one_off=scripted)
    order = "last_at DESC, session_id, first_prompt DESC"
    rest = f"work WHERE {where} AND last_at BETWEEN ? AND ? ORDER BY {order} LIMIT ?"
    return select(db, Work, rest, *values, since, until, limit)


def during(db: sqlite3.Connection, project_id: str, since: int, until: int) -> list[Work]:
    """Those that overlap a span of time, oldest first. No project means all of them."""
    where, values = matching(project_id=project_id or None)
    rest = f"work WHERE {where} AND last_at >= ? AND first_at <= ? ORDER BY first_at, session_id"
    return select(db, Work, rest, *values, since, until)


def sequels(db: sqlite3.Connection, project_id: str, since: int, limit: int) -> list[Sequel]:
    """The first pieces that ended after a time."""
    rest = "work WHERE project_id = ? AND last_at >= ? ORDER BY last_at, session_id LIMIT ?"
    return select(db, Sequel, rest, project_id, since, limit)


def last_sessions(
    db: sqlite3.Connection, project_id: str, branch: str | None, limit: int
) -> list[int]:
    """When each of a person's latest sessions began its latest piece there, newest first."""
    where, values = matching(project_id=project_id, branch=branch, one_off=False)
    sql = f"SELECT session_id, first_at FROM work WHERE {where} ORDER BY last_at DESC"
    began: dict[str, int] = {}
    for session, at in db.execute(sql, values):
        if began.setdefault(session, at) and len(began) == limit:
            break
    return sorted(began.values(), reverse=True)
