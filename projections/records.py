"""Any record, whatever its kind, as the indexes and the readers see it."""

import heapq
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import Struct

from memlog import clock
from memlog.database import IN_LIST, as_list
from memlog.events import ToolCalled
from memlog.projections.tables.rows import all_of

TABLES = {
    "prompt": "user_prompts",
    "reply": "replies",
    "observation": "observations",
    "summary": "session_summaries",
    "memory": "memories",
}
_TYPE_COLUMNS = {"reply": "type", "observation": "type", "memory": "category"}
_NUMBER = re.compile(r"(?<=[:,] )[0-9]+(?= )")  # as in ": 12 passed"


class Record(Struct, frozen=True):
    """A row of the `records` view."""

    id: int
    key: str
    kind: str
    type: str  # an observation's type, a memory's category, decision, or else the kind
    title: str  # of a prompt or a reply, the start of its text
    text: str
    facts: list[str]  # a message's lessons, or a memory's tags
    project: str
    project_id: str
    session_id: str
    agent: str
    prompt_number: int
    at: int
    created_at: str
    source_id: str | None
    author: str
    weight: int
    corrected: bool
    undone: bool  # the user rewound the session past it
    failed: bool  # the call did, or its check
    reversed: bool
    files_read: list[str]
    files_modified: list[str]
    turn_id: int  # the id of its turn. A summary or a memory is a turn of its own.

    @property
    def likeness(self) -> str:
        """The same for near-copies, such as two runs of the tests."""
        return _NUMBER.sub("", self.title) if self.kind == "observation" else self.title

    @property
    def is_retracted(self) -> bool:
        """Whether a correction has made the call behind it wrong too, as that stated a decision."""
        return self.corrected and self.type == "decision"

    @property
    def wording(self) -> str:
        """All that it says, without the raw tool text behind it."""
        if self.kind in ("prompt", "reply"):
            return "\n\n".join((self.text, *(each for each in self.facts if each not in self.text)))
        return "\n".join(filter(None, (self.title, self.text, *self.facts)))


_LISTS = [
    Record.__struct_fields__.index(name) for name in ("facts", "files_read", "files_modified")
]


class Outline(NamedTuple):
    """A record without its text."""

    id: int
    key: str
    kind: str
    session_id: str
    at: int
    turn_id: int

    @property
    def session(self) -> str:
        """A memory, which has none, is a session of its own."""
        return self.session_id or self.key


class Filters(NamedTuple):
    projects: tuple[str, ...] | None = None  # ids, with "" for global memories; None is all
    types: tuple[str, ...] = ()  # or kinds
    files: tuple[str, ...] | None = None  # as recorded
    since: int | None = None
    until: int | None = None
    agent: str = ""

    def as_sql(self) -> tuple[str, list[object]]:
        types = _among("type", self.types), _among("kind", self.types)
        return all_of(
            self.projects is not None and _among("project_id", self.projects),
            self.types and (f"({types[0][0]} OR {types[1][0]})", *self.types, *self.types),
            self.files is not None
            and (
                f"id IN (SELECT id FROM observed_files WHERE path {IN_LIST})",
                as_list(self.files),
            ),
            self.since is not None and ("at >= ?", self.since),
            self.until is not None and ("at <= ?", self.until),
            self.agent and ("agent = ?", self.agent),
        )


def by_date(
    db: sqlite3.Connection, filters: Filters, limit: int, *, oldest: bool = False
) -> list[Outline]:
    where, values = filters.as_sql()
    return _outlines(
        db, f"{where} ORDER BY at {'ASC' if oldest else 'DESC'} LIMIT {limit:d}", values
    )


def admitted(db: sqlite3.Connection, ids: Iterable[int], filters: Filters) -> list[Outline]:
    """Those of an index's hits that exist and pass the filters: it may lag behind the tables."""
    where, values = filters.as_sql()
    # Within coalesce, the filters can't lure SQLite away from looking up by id.
    return _outlines(db, f"id IN ({_literally(ids)}) AND coalesce({where}, 0)", values)


def newest_ids(
    db: sqlite3.Connection, project_id: str, type_: str, before: tuple[int, int] | None, limit: int
) -> list[int]:
    """Of the records that come before a point (at, id). `type_` may also be a kind."""
    points: list[tuple[int, int]] = []
    # Table by table: SQLite would read the whole of the view before it sorts.
    for kind in [type_] if type_ in TABLES else _TYPE_COLUMNS if type_ else TABLES:
        where, values = all_of(
            project_id and ("project_id = ?", project_id),
            type_ not in ("", kind) and (f"{_TYPE_COLUMNS[kind]} = ?", type_),
            before and ("(at, id) < (?, ?)", *before),
        )
        sql = f"SELECT at, id FROM {TABLES[kind]} WHERE {where} ORDER BY at DESC, id DESC LIMIT ?"
        points += map(tuple, db.execute(sql, (*values, limit)))
    return [id_ for _, id_ in heapq.nlargest(limit, points)]


def around(
    db: sqlite3.Connection, column: str, value: str, point: tuple[int, str], before: int, after: int
) -> list[Record]:
    """The records on either side of a point (at, key), within one session or project."""
    side = f"{column} = ? AND kind != 'summary' AND (at, key) {{0}} (?, ?)"
    side += " ORDER BY at {1}, key {1} LIMIT ?"
    earlier = _select(db, side.format("<", "DESC"), value, *point, before)
    return [*reversed(earlier), *_select(db, side.format(">", "ASC"), value, *point, after)]


def count(db: sqlite3.Connection, kind: str, **columns: str) -> int:
    """Of one kind, with these values. An empty value lets all pass."""
    where, values = all_of(*(value and (f"{name} = ?", value) for name, value in columns.items()))
    return int(
        db.execute(f"SELECT count(*) FROM {TABLES[kind]} WHERE {where}", values).fetchone()[0]
    )


def count_by_day(db: sqlite3.Connection, kind: str, project_id: str, since: int) -> dict[str, int]:
    """By the date in this machine's time zone."""
    where, values = all_of(project_id and ("project_id = ?", project_id), ("at >= ?", since))
    sql = f"""SELECT date(at / {clock.SECOND}, 'unixepoch', 'localtime'), count(*)
              FROM {TABLES[kind]} WHERE {where} GROUP BY 1"""
    return dict(db.execute(sql, values))


def hidden_keys(db: sqlite3.Connection) -> set[str]:
    """Of the events that the tables know to be forgotten."""
    return {key for (key,) in db.execute("SELECT key FROM hidden")}


def hidden_sessions(db: sqlite3.Connection) -> set[str]:
    """Those of which anything is forgotten."""
    return {session for (session,) in db.execute("SELECT DISTINCT session FROM hidden")}


def records_by_id(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, Record]:
    """Ids of records that are forgotten, or never were, are left out."""
    return {record.id: record for record in _select(db, f"id IN ({_literally(ids)})")}


def of_turns(
    db: sqlite3.Connection, turn_ids: Iterable[int], filters: Filters, weight: int = 0
) -> list[Record]:
    """Those that pass the filters, and have at least this weight unless they are messages."""
    where, values = filters.as_sql()
    where += " AND (kind != 'observation' OR weight >= ?)"
    clauses = f"turn_id IN ({_literally(turn_ids)}) AND coalesce({where}, 0)"
    return _select(db, clauses, *values, weight)


def talk_of_turns(db: sqlite3.Connection, turn_ids: Iterable[int]) -> list[Record]:
    """What people and models said in them, without passing remarks and what was taken back."""
    is_talk = (
        "kind != 'summary' AND kind != 'memory' AND author != 'rules' AND type != 'compaction'"
    )
    return _select(
        db,
        f"turn_id IN ({_literally(turn_ids)}) "
        f"AND coalesce({is_talk} AND weight >= 2 AND NOT undone, 0)",
    )


def turn_ids(db: sqlite3.Connection, first: int = 0, last: int = 2**62) -> list[int]:
    """Within a range of ids."""
    tables = ("turns", "session_summaries", "memories")
    sql = " UNION ".join(f"SELECT id FROM {table} WHERE id BETWEEN ?1 AND ?2" for table in tables)
    return [id_ for (id_,) in db.execute(sql, (first, last))]


def summary_of(db: sqlite3.Connection, session: str) -> Record | None:
    return next(iter(_select(db, "kind = 'summary' AND session_id = ?", session)), None)


def memories_given_by(db: sqlite3.Connection, keys: Iterable[str]) -> list[Record]:
    return _select(db, f"kind = 'memory' AND key {IN_LIST}", as_list(keys))


def all_records(db: sqlite3.Connection) -> Iterator[Record]:
    return map(_record, db.execute("SELECT * FROM records"))


def raw_text(call: ToolCalled) -> str:
    """What went into a call and what came out, as plain text."""
    arguments = (
        v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in call.input.values()
    )
    parts = (
        *arguments,
        *(todo.text for todo in call.todos),
        *(edit.diff for edit in call.edits),
        call.output,
    )
    return "\n".join(filter(None, parts))


def _record(row: sqlite3.Row) -> Record:
    values = list(row)
    for index in _LISTS:
        values[index] = [] if values[index] == "[]" else msgspec.json.decode(str(values[index]))
    fields = dict(zip(Record.__struct_fields__, values, strict=True))
    return msgspec.convert(fields, Record, strict=False)  # which refuses a damaged row


def _select(db: sqlite3.Connection, clauses: str, *values: object) -> list[Record]:
    """`clauses` follow `WHERE`."""
    return [_record(row) for row in db.execute(f"SELECT * FROM records WHERE {clauses}", values)]


def _outlines(db: sqlite3.Connection, clauses: str, values: list[object]) -> list[Outline]:
    sql = f"SELECT {', '.join(Outline._fields)} FROM records WHERE {clauses}"
    return list(map(Outline._make, db.execute(sql, values)))


def _literally(ids: Iterable[int]) -> str:
    """SQLite takes only a literal list into a view."""
    return ",".join(f"{id_:d}" for id_ in ids)


def _among(column: str, values: Sequence[str]) -> tuple[str, ...]:
    return f"{column} IN ({','.join('?' * len(values))})", *values
