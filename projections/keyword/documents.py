"""What the keyword index holds of a record. A change here needs a new `Keyword.version`."""

import hashlib
from functools import lru_cache

import tantivy
from msgspec.structs import replace

from memlog.events import ToolCalled
from memlog.projections.keyword.analysis import indexed
from memlog.projections.records import Record, raw_text
from memlog.projections.summaries.work import Work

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


def document(record: Record, call: ToolCalled | None, began: Work | None) -> tantivy.Document:
    """`began` is the piece of work that the record began, by whose account it is found too."""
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
    texts = {"text": indexed(record.wording)}
    texts["spelling"] = texts["text"].copy()
    if call and not record.is_retracted:
        texts["text"] += ["run"] * (call.action == "run")  # a note says "ran", which has no stem
        texts["input"] = indexed(raw_text(replace(call, output="")))
        texts["output"] = indexed(call.output)
    elif began:
        texts["input"] = indexed(account_of(began))
    elif record.kind == "summary":
        texts["input"] = [record.session_id]
    for field, values in texts.items():
        for value in values:
            made.add_text(field, value)
    return made


def account_of(piece: Work) -> str:
    commits = (commit.subject for commit in piece.commits)
    parts = piece.title, piece.outcome, piece.why, *commits, piece.branch, *piece.tickets
    return "\n".join(filter(None, (*parts, *piece.files_changed)))


@lru_cache(1024)
def session_number(session: str) -> int:
    """Matches are counted by session, which tantivy does fastest by a number."""
    return int.from_bytes(hashlib.blake2b(session.encode(), digest_size=6).digest())
