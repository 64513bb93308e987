"""Reading the pieces of work, their turns, and the steps that they leave open."""

import sqlite3
from collections.abc import Iterable

from memlog import clock
from memlog.database import IN_LIST, as_list
from memlog.projections.tables import rows
from memlog.session.model import Ending, Piece, Step, Turn

_NEWEST = "ORDER BY last_at DESC, session_id, first_prompt DESC"


def by_ids(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, Piece]:
    return {each.id: each for each in _select(db, f"id {IN_LIST}", as_list(ids))}


def of_session(db: sqlite3.Connection, session: str) -> list[Piece]:
    return _select(db, "session_id = ? ORDER BY first_prompt", session)


def turn(db: sqlite3.Connection, id_: int) -> Turn:
    return rows.select(db, Turn, "turns", "id = ?", id_)[0]


def turns_of(db: sqlite3.Connection, session: str) -> list[Turn]:
    return rows.select(db, Turn, "turns", "session_id = ? ORDER BY first_prompt", session)


def containing(db: sqlite3.Connection, session: str, prompt_number: int) -> Piece | None:
    rest = "session_id = ? AND first_prompt <= ? ORDER BY first_prompt DESC LIMIT 1"
    found = _select(db, rest, session, prompt_number)
    return next((piece for piece in found if prompt_number <= piece.last_prompt), None)


def latest(
    db: sqlite3.Connection,
    project_id: str = "",
    branch: str | None = None,
    *,
    until: int = clock.LATEST,
    minor: bool | None = None,
    limit: int = 20,
) -> list[Piece]:
    """Newest first, by the time at which each ended. No project means all of them."""
    where, values = rows.all_of(
        project_id and ("project_id = ?", project_id),
        branch is not None and ("branch = ?", branch),
        minor is not None and ("minor = ?", minor),
    )
    return _select(db, f"{where} AND last_at <= ? {_NEWEST} LIMIT ?", *values, until, limit)


def has_others(db: sqlite3.Connection, project_id: str, session: str) -> bool:
    sql = "SELECT 1 FROM pieces WHERE project_id = ? AND session_id != ? LIMIT 1"
    return any(db.execute(sql, (project_id, session)))


def during(db: sqlite3.Connection, project_id: str, since: int, until: int) -> list[Piece]:
    """Those that overlap a span of time, oldest first. No project means all of them."""
    where, values = rows.all_of(project_id and ("project_id = ?", project_id))
    rest = f"{where} AND last_at >= ? AND first_at <= ? ORDER BY first_at, session_id"
    return _select(db, rest, *values, since, until)


def last_work(db: sqlite3.Connection, project_id: str, branch: str) -> Piece | None:
    """The latest piece on a branch that changed something or left steps, a person's if any is."""
    where = "project_id = ? AND branch = ? AND (has_worked OR has_steps) AND minor = ?"
    for minor in (False, True):
        for piece in _select(db, f"{where} {_NEWEST} LIMIT 1", project_id, branch, minor):
            return piece
    return None


def with_steps(db: sqlite3.Connection, project_id: str = "") -> list[Piece]:
    """Newest first. No project means all of them."""
    return _select(db, f"has_steps AND ? IN ('', project_id) {_NEWEST}", project_id)


def ending_of(db: sqlite3.Connection, project_id: str, branch: str) -> Ending | None:
    rest = "project_id = ? AND branch = ? ORDER BY at DESC LIMIT 1"
    return next(iter(rows.select(db, Ending, "endings", rest, project_id, branch)), None)


def has_ended(db: sqlite3.Connection, project_id: str, branch: str, since: int) -> bool:
    ending = ending_of(db, project_id, branch)
    return bool(ending and ending.at >= since)


def open_steps(db: sqlite3.Connection, piece: Piece) -> list[Step]:
    """None once its branch has ended, or has seen later work."""
    steps = [step for step in piece.steps if not step.closed_by]
    if not steps or (last := last_work(db, piece.project_id, piece.branch)) is None:
        return []
    is_over = last.id != piece.id or has_ended(db, piece.project_id, piece.branch, steps[0].at)
    return [] if is_over else steps


def _select(db: sqlite3.Connection, rest: str, *values: object) -> list[Piece]:
    return rows.select(db, Piece, "pieces", rest, *values)
