"""Forgetting, and the list of what can still be brought back."""

import sqlite3
from collections.abc import Iterator

from msgspec import Struct
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.curation import forgetting
from memlog.events import Event, Forgotten, MemoryRemembered, Message, NoteImported, ToolCalled
from memlog.log.rows import to_place
from memlog.log.store import EventLog
from memlog.memories.history import removed_memories
from memlog.projections.tables.projects import project_at
from memlog.recall.records import feed
from memlog.recall.records.details import find_record, first_wording
from memlog.server.viewer.knowledge import Name
from memlog.server.viewer.tables import Count, from_tables, with_log
from memlog.server.web import as_json, home_of, with_body
from memlog.text import one_line

_TITLES = 3
_WORDED = (Message, ToolCalled, NoteImported, MemoryRemembered)


class Target(BaseModel):
    id: Count  # of a record. A summary stands for its whole session.


class ToRestore(BaseModel):
    tombstone: Count


class Gone(Struct, frozen=True, kw_only=True):
    """What one act removed: a tombstone, or else a memory that `memlog memory` removed."""

    seq: int  # of the act
    at: int
    how: str = "forgotten"  # or decayed
    titles: list[tuple[int, str]]  # of the first records, with their ids
    projects: list[str]
    span: tuple[int, int] | None  # in which it was recorded
    sessions: tuple[str, ...] = ()  # that went whole
    memory: dict[str, str] | None = None  # what names it


@with_body(Target)
def plan(request: Request, body: Target) -> object:
    record = from_tables(request, lambda db: feed.entries(db, [find_record(db, body.id)])[0])
    planned = _plan(request, body)
    titles = [each.title for each in planned.preview if each.kind != "summary"]
    return {"events": planned.events, "titles": titles, "session": record.digest}


@with_body(Target)
def forget(request: Request, body: Target) -> object:
    return {"tombstone": forgetting.forget(home_of(request), _plan(request, body).tombstone)}


def _plan(request: Request, target: Target) -> forgetting.ForgetPlan:
    record = from_tables(request, lambda db: find_record(db, target.id))
    if record.kind == "summary":
        return forgetting.plan(home_of(request), forgetting.Selection(session=record.session_id))
    return forgetting.plan(home_of(request), forgetting.Selection(ids=[str(record.id)]))


@with_body(ToRestore)
def restore(request: Request, body: ToRestore) -> object:
    return forgetting.restore(home_of(request), [body.tombstone])


def forgotten(request: Request) -> Response:
    gone = with_log(request, lambda db, log: [*_hidden(db, log), *_removed(db, log)])
    return as_json(sorted(gone, key=lambda each: -each.seq))


def _hidden(db: sqlite3.Connection, log: EventLog) -> Iterator[Gone]:
    for event in forgetting.restorable(log):
        tombstone = event.body
        assert isinstance(tombstone, Forgotten)
        rows = [*log.outlines(keys=tombstone.keys), *log.outlines(sessions=tombstone.sessions)]
        titles: dict[str, int] = {}
        for each in log.events(kinds=_WORDED, seqs=(row.seq for row in rows), limit=_TITLES * 10):
            titles.setdefault(_title(each), each.seq)
        places = map(to_place, {row.place for row in rows if row.place})
        times = [row.at for row in rows]
        yield Gone(
            seq=event.seq,
            at=event.at,
            titles=[(id_, title) for title, id_ in titles.items() if title][:_TITLES],
            projects=sorted({project_at(db, p)[1] or p.name or p.root or p.path for p in places}),
            span=(min(times), max(times)) if times else tombstone.between,
            sessions=tombstone.sessions,
        )


def _removed(db: sqlite3.Connection, log: EventLog) -> Iterator[Gone]:
    for history in removed_memories(db, log):
        memory, last = history.memory, history.events[-1]
        name = Name(key=memory.name, category=memory.category, project=history.project_id)
        yield Gone(
            seq=last.seq,
            at=last.at,
            how=history.removed,
            titles=[(history.id, _title(history.current))],
            projects=[history.project],
            span=(history.created, history.current.at),
            memory=name.model_dump(),
        )


def _title(event: Event) -> str:
    if isinstance(event.body, MemoryRemembered):
        return one_line(f"{event.body.name}: {event.body.value}")
    return one_line(first_wording(event))


ROUTES = [
    Route("/forget/plan", plan, methods=["POST"]),
    Route("/forget", forget, methods=["POST"]),
    Route("/restore", restore, methods=["POST"]),
    Route("/forgotten", forgotten),
]
