"""What the keyword index holds of a record. A change here needs a new `Keyword.version`."""

import hashlib
import sqlite3
from collections.abc import Sequence
from functools import lru_cache

import tantivy
from msgspec.structs import replace

from memlog.events import ToolCalled
from memlog.log.store import EventLog
from memlog.projections.keyword.analysis import indexed
from memlog.projections.records import Record, raw_text, records_by_id
from memlog.projections.store import as_json
from memlog.projections.summaries import work
from memlog.projections.summaries.work import Work
from memlog.projections.tables.observations import calls_of

GLOBAL = "global"  # in place of a project's id, for records of none


def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_integer_field("at", fast=True)
    builder.add_integer_field("session", fast=True)
    for name in ("project", "type", "agent", "file"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("text", "input", "output"):  # its wording, and what is behind it
        builder.add_text_field(name, tokenizer_name="memlog")
    builder.add_text_field("spelling", tokenizer_name="speller", index_option="basic")
    builder.add_bytes_field("stamp", stored=True)
    return builder.build()


def of_records(db: sqlite3.Connection, log: EventLog, ids: Sequence[int]) -> list[str]:
    """As JSON, of those that exist."""
    calls, pieces = calls_of(db, log, ids), work.by_ids(db, ids)
    records = records_by_id(db, ids).values()
    return [as_json(_fields(each, calls.get(each.id), pieces.get(each.id))) for each in records]


def _fields(record: Record, call: ToolCalled | None, began: Work | None) -> dict[str, object]:
    """`began` is the piece of work that the record began, by whose account it is found too."""
    wording = indexed(record.wording)
    fields: dict[str, object] = {
        "id": record.id,
        "at": record.at,
        "session": session_number(record.session_id or record.key),
        "project": record.project_id or GLOBAL,
        "agent": record.agent,
        "type": {record.kind, record.type},
        "file": (*record.files_read, *record.files_modified),
        "text": wording,
        "spelling": wording,
    }
    if call and not record.is_retracted:
        fields["text"] = wording + ["run"] * (call.action == "run")  # a note's "ran" has no stem
        fields["input"] = indexed(raw_text(replace(call, output="")))
        fields["output"] = indexed(call.output)
    elif began:
        fields["input"] = indexed(account_of(began))
    elif record.kind == "summary":
        fields["input"] = record.session_id
    return fields


def account_of(piece: Work) -> str:
    commits = (commit.subject for commit in piece.commits)
    parts = piece.title, piece.outcome, piece.why, *commits, piece.branch, *piece.tickets
    return "\n".join(filter(None, (*parts, *piece.files_changed)))


@lru_cache(1024)
def session_number(session: str) -> int:
    """Matches are counted by session, which tantivy does fastest by a number."""
    return int.from_bytes(hashlib.blake2b(session.encode(), digest_size=6).digest())
