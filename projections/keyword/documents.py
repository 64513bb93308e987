"""One document for each turn, summary and memory. A change needs a new `Keyword.version`."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence

import tantivy

from memlog import languages
from memlog.events import ToolCalled
from memlog.log.store import EventLog
from memlog.projections.records import Filters, Record, of_turns, raw_text
from memlog.projections.tables import pieces
from memlog.projections.tables.observations import calls_of
from memlog.projections.tables.rows import as_json
from memlog.session.calls.reading import RESULT
from memlog.session.model import Piece
from memlog.words import indexed

GLOBAL = "global"  # in place of a project's id, for memories of none
_CHUNK = 50  # turns in memory at once


def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    for name in ("first_at", "last_at"):
        builder.add_integer_field(name, fast=True)
    for name in ("project", "type", "agent", "file", "stem"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    for name in ("text", "detail"):  # what was said and done; and routine calls and all tool text
        builder.add_text_field(name, tokenizer_name="memlog")
    return builder.build()


def of_ids(db: sqlite3.Connection, log: EventLog, ids: Sequence[int]) -> Iterator[str]:
    """As JSON, of the turns among these."""
    for start in range(0, len(ids), _CHUNK):
        turns = defaultdict(list)
        for record in of_turns(db, ids[start : start + _CHUNK], Filters()):
            turns[record.turn_id].append(record)
        calls = calls_of(
            log, (r.id for turn in turns.values() for r in turn if r.kind == "observation")
        )
        began = pieces.by_ids(db, turns)
        yield from (as_json(_fields(turn, calls, began.get(id_))) for id_, turn in turns.items())


def is_routine(record: Record) -> bool:
    return record.kind == "observation" and record.weight < RESULT


def wording_of(record: Record, began: Piece | None) -> str:
    """A turn that begins a piece of work is found by what is known of that too."""
    if not (began and record.id == began.id):
        return record.wording
    subjects = (commit.subject for commit in began.commits)
    known = (began.title, began.outcome, began.why, *subjects, began.branch, *began.tickets)
    known += began.files_changed[:10]
    return "\n".join(
        (record.wording, *(each for each in dict.fromkeys(known) if each not in record.text))
    )


def detail_of(record: Record, call: ToolCalled | None) -> str:
    if record.kind == "summary":
        return record.session_id
    return raw_text(call) if call and not record.is_retracted else ""


def _fields(
    turn: list[Record], calls: dict[int, ToolCalled], began: Piece | None
) -> dict[str, object]:
    said = [wording_of(record, began) for record in turn if not is_routine(record)]
    details = [record.wording for record in turn if is_routine(record)]
    details += (detail_of(record, calls.get(record.id)) for record in turn)
    talk = (
        record.wording
        for record in turn
        if record.kind != "observation" or record.author != "rules"
    )
    return {
        "id": turn[0].turn_id,
        "first_at": min(record.at for record in turn),
        "last_at": max(record.at for record in turn),
        "project": {record.project_id or GLOBAL for record in turn},
        "agent": {record.agent for record in turn},
        "type": {name for record in turn for name in (record.kind, record.type)},
        "file": {path for record in turn for path in (*record.files_read, *record.files_modified)},
        "stem": {stem for text in talk for stem in languages.stems_in(text)},
        "text": indexed("\n".join(said)),
        "detail": indexed("\n".join(dict.fromkeys(details))),
    }
