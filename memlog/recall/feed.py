"""Records as a list shows them: newest first, by session, or as they change."""

import json
import sqlite3
from collections.abc import Iterable

from msgspec import Struct

from memlog.events import Summary
from memlog.projections.records import KINDS, Record, records_by_id, select_records
from memlog.projections.store import position_of
from memlog.recall.details import around, find_record
from memlog.text import printable

PAGE = 60
_EXCERPT = 1500
_MOST_CHANGES = 300  # beyond these, a reader does better to start afresh


class Digest(Struct, frozen=True):
    """What a summary says, and how much happened in its session."""

    sections: Summary
    prompts: int
    observations: int


class Entry(Struct, frozen=True):
    id: int
    key: str
    kind: str
    type: str
    title: str
    text: str
    cut: bool  # whether the record's text goes on
    project: str
    project_id: str
    session_id: str
    agent: str
    prompt_number: int
    at: int
    corrected: bool
    reversed: bool
    digest: Digest | None


class Page(Struct, frozen=True):
    entries: list[Entry]
    more: bool


class Changes(Struct, frozen=True):
    position: int  # from which to ask next time
    written: list[Entry] = []
    removed: list[int] = []
    reset: bool = False  # too much changed to list, or the log is another one


def newest(
    db: sqlite3.Connection,
    project_id: str = "",
    type_: str = "",
    before: tuple[int, int] | None = None,
) -> Page:
    """The records that come before a point (at, id). `type_` may also be a kind."""
    conditions: dict[str, tuple[object, ...]] = {"true": ()}
    if project_id:
        conditions["project_id = ?"] = (project_id,)
    if type_:
        conditions["kind = ?" if type_ in KINDS else "type = ?"] = (type_,)
    if before:
        conditions["(at, id) < (?, ?)"] = before
    clauses = f"{' AND '.join(conditions)} ORDER BY at DESC, id DESC LIMIT {PAGE + 1}"
    values = (value for values in conditions.values() for value in values)
    return _page(db, select_records(db, clauses, *values))


def of_session(db: sqlite3.Connection, session_id: str, after: tuple[int, str]) -> Page:
    """A session's records that follow a point (at, key), without its summary."""
    return _page(db, around(db, "session_id", session_id, after, 0, PAGE + 1))


def summary_of(db: sqlite3.Connection, session_id: str) -> Entry | None:
    sql = "SELECT id FROM session_summaries WHERE session_id = ?"
    found = db.execute(sql, (session_id,)).fetchone()
    return _entry(db, find_record(db, found["id"])) if found else None


def position(db: sqlite3.Connection) -> int:
    """The summaries trail the other tables, so every record is current up to their position."""
    return position_of(db, "summaries").seq


def changes(db: sqlite3.Connection, after: int) -> Changes:
    """The records that were written or deleted since a position."""
    reached = position(db)
    sql = f"SELECT item FROM changed_records WHERE seq > ? AND seq <= ? LIMIT {_MOST_CHANGES + 1}"
    ids = [id_ for (id_,) in db.execute(sql, (after, reached))]
    if reached < after or len(ids) > _MOST_CHANGES:
        return Changes(reached, reset=True)
    found = records_by_id(db, ids)
    return Changes(reached, entries(db, found.values()), [id_ for id_ in ids if id_ not in found])


def entries(db: sqlite3.Connection, records: Iterable[Record]) -> list[Entry]:
    return [_entry(db, record) for record in records]


def _page(db: sqlite3.Connection, records: list[Record]) -> Page:
    return Page(entries(db, records[:PAGE]), more=len(records) > PAGE)


def _entry(db: sqlite3.Connection, record: Record) -> Entry:
    own = {
        "text": printable(record.text[:_EXCERPT]),
        "cut": len(record.text) > _EXCERPT,
        "digest": _digest(db, record.id) if record.kind == "summary" else None,
    }
    return Entry(*(own[f] if f in own else getattr(record, f) for f in Entry.__struct_fields__))


def _digest(db: sqlite3.Connection, summary_id: int) -> Digest | None:
    row = db.execute(
        """SELECT investigated, learned, completed, next_steps,
               (SELECT count(*) FROM user_prompts WHERE session_id = s.session_id) AS prompts,
               (SELECT count(*) FROM observations WHERE session_id = s.session_id) AS observations
           FROM session_summaries s WHERE id = ?""",
        (summary_id,),
    ).fetchone()
    if not row:
        return None
    sections = dict(row)
    counts = sections.pop("prompts"), sections.pop("observations")
    return Digest(Summary(**{name: json.loads(items) for name, items in sections.items()}), *counts)
