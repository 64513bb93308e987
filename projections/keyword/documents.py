"""What the keyword index holds of a record. A change here needs a new `Keyword.version`."""

import hashlib
from functools import lru_cache

import tantivy
from msgspec.structs import replace

from memlog.events import ToolCalled
from memlog.projections.keyword.analysis import indexed
from memlog.projections.records import Record, raw_text

GLOBAL = "global"  # in place of a project's id, for records of none
TEXT_FIELDS = ("text", "input", "output")  # the record's wording, and the tool call behind it


def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_integer_field("at", fast=True)
    builder.add_integer_field("session", fast=True)
    for name in ("project", "type", "agent", "file"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in TEXT_FIELDS:
        builder.add_text_field(name, tokenizer_name="memlog")
    builder.add_bytes_field("stamp", stored=True)
    return builder.build()


def document(record: Record, call: ToolCalled | None) -> tantivy.Document:
    made = tantivy.Document()
    made.add_integer("id", record.id)
    made.add_integer("at", record.at)
    made.add_integer("session", session_number(record.session_id or record.key))
    made.add_text("project", record.project_id or GLOBAL)
    made.add_text("agent", record.agent)
    for type_ in {record.kind, record.type}:
        made.add_text("type", type_)
    for path in (*record.files_read, *record.files_modified):
        made.add_text("file", path)
    raw = (raw_text(replace(call, output="")), call.output) if call else ()
    for field, text in zip(TEXT_FIELDS, (record.wording, *raw), strict=False):
        for value in indexed(text):
            made.add_text(field, value)
    return made


@lru_cache(1024)
def session_number(session: str) -> int:
    """Matches are counted by session, which tantivy does fastest by a number."""
    return int.from_bytes(hashlib.blake2b(session.encode(), digest_size=6).digest())
