"""Records as a list shows them: newest first, by session, or as they change."""

import sqlite3
import zlib
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from memlog.events import Summary
from memlog.projections import records
from memlog.projections.records import Record, records_by_id
from memlog.projections.store import changed_since, position_of
from memlog.projections.tables import observations
from memlog.projections.tables.sessions import sections_of
from memlog.text import printable

PAGE = 60
_EXCERPT = 1500
_MOST_CHANGES = 300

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
    undone: bool
    subagent: str  # the id of the one that made the call
    digest: Digest | None
    revision: int  # changes with anything that the record holds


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
    ids = records.newest_ids(db, project_id, type_, before, PAGE + 1)
    found = records_by_id(db, ids)
    return _page(db, [found[id_] for id_ in ids if id_ in found])


def of_session(db: sqlite3.Connection, session_id: str, after: tuple[int, str], until: int) -> Page:
    """A session's records between a point (at, key) and a time, without its summary."""
    following = records.around(db, "session_id", session_id, after, 0, PAGE + 1)
    return _page(db, [record for record in following if record.at < until])


def summary_of(db: sqlite3.Connection, session_id: str) -> Entry | None:
    found = records.summary_of(db, session_id)
    return _entry(db, found) if found else None


def position(db: sqlite3.Connection) -> int:
    return position_of(db, "tables").seq


def changes(db: sqlite3.Connection, after: int) -> Changes:
    """The records that were written or deleted since a position."""
    reached = position(db)
    ids = changed_since(db, after, _MOST_CHANGES + 1)
    if reached < after or ids is None or len(ids) > _MOST_CHANGES:
        return Changes(reached, reset=True)
    found = records_by_id(db, ids)
    return Changes(reached, entries(db, found.values()), [id_ for id_ in ids if id_ not in found])


def entries(db: sqlite3.Connection, found: Iterable[Record]) -> list[Entry]:
    return [_entry(db, record) for record in found]


def _page(db: sqlite3.Connection, found: list[Record]) -> Page:
    return Page(entries(db, found[:PAGE]), more=len(found) > PAGE)


def _entry(db: sqlite3.Connection, record: Record) -> Entry:
    call = observations.by_id(db, record.id) if record.kind == "observation" else None
    fields: dict[str, Any] = asdict(record) | {
        "text": printable(record.text[:_EXCERPT]),
        "cut": len(record.text) > _EXCERPT,
        "subagent": call["subagent"] if call else "",
        "revision": zlib.crc32(msgspec.json.encode(record)),
        "digest": _digest(db, record.session_id) if record.kind == "summary" else None,
    }
    return Entry(**{name: fields[name] for name in Entry.__struct_fields__})


def _digest(db: sqlite3.Connection, session: str) -> Digest:
    counts = (records.count(db, kind, session_id=session) for kind in ("prompt", "observation"))
    return Digest(sections_of(db, session), *counts)
