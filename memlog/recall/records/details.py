"""Records in full, and what happened around one."""

import json
import re
import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import asdict

from memlog.errors import NotFound
from memlog.events import (
    Body,
    CallRefused,
    CallUpdated,
    ContextCompacted,
    EditUndone,
    Event,
    Message,
    NoteImported,
    RecordCorrected,
    SessionStarted,
    ToolCalled,
    TurnDistilled,
)
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections.records import Record, around, hidden_keys, records_by_id, summary_of
from memlog.projections.store import open_tables
from memlog.projections.tables import messages, observations
from memlog.recall.records.sessions import find_session
from memlog.session.calls.tools import read_call
from memlog.session.hindsight import not_undone

_SHORT_ID = 8


class Detail(Record, frozen=True):
    concepts: list[str]
    tool_name: str
    call: ToolCalled | None  # the raw call behind an observation
    events: list[int]  # the seqs of the events that it came from
    history: list["PastWording"]  # what it said before each correction, oldest first


class PastWording(Struct, frozen=True):
    text: str
    until: int


def show(home: Home, references: Sequence[int | str]) -> list[Detail]:
    """Raises NotFound."""
    with open_tables(home.tables) as db, EventLog(home) as log:
        return [detail(db, log, record_meant(db, each)) for each in references]


def timeline(db: sqlite3.Connection, anchor: Record, before: int, after: int) -> list[Record]:
    """The record among its neighbours in its session. A summary leads its session's start."""
    if anchor.kind == "summary":
        return [anchor, *around(db, "session_id", anchor.session_id, (0, ""), 0, before + after)]
    scope = "session_id" if anchor.session_id else "project_id"
    neighbours = around(db, scope, getattr(anchor, scope), (anchor.at, anchor.key), before, after)
    return sorted([anchor, *neighbours], key=lambda record: (record.at, record.key))


def timeline_at(
    db: sqlite3.Connection, project_id: str, at: int, before: int, after: int
) -> list[Record]:
    """What happened in a project around a time."""
    return around(db, "project_id", project_id, (at, ""), before, after)


def find_record(db: sqlite3.Connection, reference: int | str) -> Record:
    """By `12` or `#12`, or by its id in the tool that it moved in from, as in `claude-mem:12`."""
    if not (match := re.fullmatch(r"(?:([\w-]+):)?#?([0-9]{1,18})", str(reference).strip())):
        raise NotFound(
            f"{reference!r} is not an id. Ids are numbers, as `memlog search` shows them."
        )
    source, number = match[1], int(match[2])
    ids = observations.imported_as(db, source, number) if source else [number]
    for record in records_by_id(db, ids).values():
        return record
    raise NotFound(
        f"There is no record {reference}; it may be forgotten. Find ids with `memlog search`."
    )


def record_meant(db: sqlite3.Connection, reference: int | str) -> Record:
    """An id such as `12.3` leads to the record that holds it, and a session's to its summary."""
    try:
        return find_record(db, re.sub(r"(?<=\d)\.\d+$", "", str(reference)))
    except NotFound:
        with suppress(NotFound):  # a short number is a record's id, and not the start of another
            is_short = str(reference).isdigit() and len(str(reference)) < _SHORT_ID
            if not is_short and (summary := summary_of(db, find_session(db, reference))):
                return summary
        raise


def source_events(db: sqlite3.Connection, log: EventLog, record: Record) -> list[Event]:
    """The events that a record stands on, by whose keys it is corrected or forgotten."""
    match record.kind:
        case "summary":
            return list(log.of_type(SessionStarted, session=record.session_id))
        case "prompt" | "reply":
            return list(log.events(seqs=messages.seqs_of(db, [record.id])[record.id]))
    return list(log.events(keys=[record.key]))


def corrections_of(db: sqlite3.Connection, log: EventLog, record: Record) -> list[Event]:
    """Those that were made through this record and still hold, oldest first."""
    keys = {event.key for event in source_events(db, log, record)}
    return [
        event
        for event in _later(db, log, record, RecordCorrected)
        if isinstance(event.body, RecordCorrected) and event.body.inputs[0] in keys
    ]


def _later(
    db: sqlite3.Connection, log: EventLog, record: Record, *kinds: type[Body]
) -> list[Event]:
    events = not_undone(log.of_type(*kinds, EditUndone, session=record.session_id))
    hidden = hidden_keys(db) if events else set()
    return sorted((e for e in events if e.key not in hidden), key=lambda event: event.order)


def detail(db: sqlite3.Connection, log: EventLog, record: Record) -> Detail:
    sources, corrections = source_events(db, log, record), corrections_of(db, log, record)
    later = [
        event
        for event in _later(db, log, record, CallUpdated, TurnDistilled)
        if record.key in getattr(event.body, "notes", getattr(event.body, "inputs", ()))
    ]
    extra = observations.by_id(db, record.id)
    return Detail(
        **asdict(record),
        concepts=json.loads(extra["concepts"]) if extra else [],
        tool_name=extra["tool_name"] if extra else "",
        call=observations.calls_of(log, [record.id]).get(record.id),
        events=sorted(event.seq for event in (*sources, *later, *corrections)),
        history=_history(sources, corrections),
    )


def _history(sources: list[Event], later: list[Event]) -> list[PastWording]:
    corrections = [
        ("\n".join(dict.fromkeys(change.text for change in event.body.changes)), event.at)
        for event in later
        if isinstance(event.body, RecordCorrected)
    ]
    if not (corrections and sources):
        return []
    texts = [first_wording(sources[0]), *(text for text, _ in corrections)]
    return [PastWording(text, until) for text, (_, until) in zip(texts, corrections, strict=False)]


def first_wording(event: Event) -> str:
    match event.body:
        case ToolCalled() as call:
            return read_call(call, event.place).wording.title
        case NoteImported(note=note):
            return note.title
        case Message(text=text) | CallRefused(text=text) | ContextCompacted(text=text):
            return text
    return "(the summary of its session)"
