"""What the keyword index holds of a record. A change here needs a new `Keyword.version`."""

import tantivy

from memlog.projections.keyword.analysis import prepare
from memlog.projections.records import Record

GLOBAL = "global"  # in place of a project's id, for records of none


def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_integer_field("at", fast=True)
    for name in ("project", "type", "agent", "file"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("text", "raw"):
        builder.add_text_field(name, tokenizer_name="memlog")
    builder.add_bytes_field("stamp", stored=True)
    return builder.build()


def document(record: Record, raw: str) -> tantivy.Document:
    made = tantivy.Document()
    made.add_integer("id", record.id)
    made.add_integer("at", record.at)
    made.add_text("project", record.project_id or GLOBAL)
    made.add_text("agent", record.agent)
    for type_ in {record.kind, record.type}:
        made.add_text("type", type_)
    for path in (*record.files_read, *record.files_modified):
        made.add_text("file", path)
    made.add_text("text", prepare(record.wording))
    made.add_text("raw", prepare(raw))
    return made
