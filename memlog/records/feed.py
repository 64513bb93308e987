"""Records as a list shows them: newest first, by session, or as they change."""

import heapq
import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from memlog.events import Summary
from memlog.projections.records import Record, records_by_id
from memlog.projections.store import position_of
from memlog.records.details import around, find_record
from memlog.text import printable

PAGE = 60
_EXCERPT = 1500
_MOST_CHANGES = 300
_TABLES = {  # of each kind, with the column that holds its type
    "prompt": ("user_prompts", None),
    "reply": ("replies", "type"),
    "observation": ("observations", "type"),
    "summary": ("session_summaries", None),
    "memory": ("memories", "category"),
}

Point = tuple[int, int]  # at, id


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
    reset: bool = False  # the changes can't be listed, so the reader must start afresh


def newest(
    db: sqlite3.Connection,
    project_id: str = "",
    type_: str = "",
    before: Point | None = None,
) -> Page:
    """The records that come before a point. `type_` may also be a kind."""
    # Table by table: SQLite would read the whole of the `records` view before it sorts.
    points = [
        point
        for kind in ([type_] if type_ in _TABLES else _TABLES)
        for point in _newest_of(db, kind, project_id, "" if type_ == kind else type_, before)
    ]
    ids = [id_ for _, id_ in heapq.nlargest(PAGE + 1, points)]
    found = records_by_id(db, ids)
    return _page(db, [found[id_] for id_ in ids if id_ in found])


def _newest_of(
    db: sqlite3.Connection, kind: str, project_id: str, type_: str, before: Point | None
) -> list[Point]:
    table, type_column = _TABLES[kind]
    if type_ and not type_column:
        return []
    conditions: dict[str, tuple[object, ...]] = {"true": ()}
    if project_id:
        conditions["project_id = ?"] = (project_id,)
    if type_:
        conditions[f"{type_column} = ?"] = (type_,)
    if before:
        conditions["(at, id) < (?, ?)"] = before
    rows = db.execute(
        f"""SELECT at, id FROM {table} WHERE {" AND ".join(conditions)}
            ORDER BY at DESC, id DESC LIMIT {PAGE + 1}""",
        [value for values in conditions.values() for value in values],
    )
    return [(at, id_) for at, id_ in rows]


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
    fields: dict[str, Any] = asdict(record) | {
        "text": printable(record.text[:_EXCERPT]),
        "cut": len(record.text) > _EXCERPT,
        "digest": _digest(db, record.id) if record.kind == "summary" else None,
    }
    return Entry(**{name: fields[name] for name in Entry.__struct_fields__})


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
