"""Any record, whatever its kind, as the indexes and the readers see it."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from memlog.database import IN_LIST, as_list
from memlog.events import ToolCalled
from memlog.log.store import EventLog

KINDS = ("prompt", "reply", "observation", "summary", "memory")


class Record(Struct, frozen=True):
    """A row of the `records` view."""

    id: int
    key: str
    kind: str
    type: str  # an observation's type, a memory's category, decision, or else the kind
    title: str  # of a prompt or a reply, the start of its text
    text: str
    facts: list[str]  # or a memory's tags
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
    reversed: bool
    files_read: list[str]
    files_modified: list[str]

    @property
    def wording(self) -> str:
        """All that it says, without the raw tool text behind it."""
        if self.kind in ("prompt", "reply"):
            return self.text
        return "\n".join(filter(None, (self.title, self.text, *self.facts)))


def select_records(db: sqlite3.Connection, clauses: str, *values: object) -> list[Record]:
    """`clauses` follow `WHERE`."""
    return [_record(row) for row in db.execute(f"SELECT * FROM records WHERE {clauses}", values)]


def records_by_id(db: sqlite3.Connection, ids: Iterable[int]) -> dict[int, Record]:
    """Ids of records that are forgotten, or never were, are left out."""
    return {record.id: record for record in select_records(db, f"id {IN_LIST}", as_list(ids))}


def records_of_files(
    db: sqlite3.Connection, project_id: str, paths: Iterable[str], limit: int
) -> list[Record]:
    """The latest observations that read or changed one of these."""
    touching = f"id IN (SELECT id FROM observed_files WHERE path {IN_LIST})"
    clauses = f"project_id = ? AND {touching} ORDER BY at DESC LIMIT ?"
    return select_records(db, clauses, project_id, as_list(paths), limit)


def all_records(db: sqlite3.Connection) -> Iterator[Record]:
    return map(_record, db.execute("SELECT * FROM records"))


def calls_behind(log: EventLog, records: Iterable[Record]) -> dict[int, ToolCalled]:
    """By the id of each observation that has one. Raw tool text is stored only in the log."""
    seqs = as_list(record.id for record in records if record.kind == "observation")
    events = log.events(f"seq {IN_LIST}", seqs)
    return {event.seq: event.body for event in events if isinstance(event.body, ToolCalled)}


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
    fields = dict(zip(Record.__struct_fields__, row, strict=True))
    for name in ("facts", "files_read", "files_modified"):
        fields[name] = msgspec.json.decode(fields[name])
    for name in ("corrected", "reversed"):
        fields[name] = bool(fields[name])
    return Record(**fields)
