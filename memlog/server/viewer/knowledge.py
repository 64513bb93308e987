"""What memlog knows: lessons and memories, and what the user makes of them."""

import json
import sqlite3
from typing import Literal

from msgspec.structs import asdict
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.curation import lessons
from memlog.curation.sharing import shared_in
from memlog.errors import NotFound
from memlog.events.lessons import Verdict
from memlog.memories import MemoryStore
from memlog.projections.records import records_by_id
from memlog.projections.tables.lessons import times_told
from memlog.projections.tables.memories import matching
from memlog.projections.tables.projects import all_projects
from memlog.recall.context import preview
from memlog.recall.context.lines import LONGEST_MEMORY
from memlog.server.viewer.editing import Reference, Undo
from memlog.server.viewer.tables import from_tables, in_project, project_id
from memlog.server.web import as_json, home_of, with_body


class Judgement(Undo):
    verdict: Verdict | Literal["undo"]
    text: str = ""


class ToShare(Reference):
    shared: bool


class Name(BaseModel):
    key: str
    category: str = "fact"
    project: str = ""  # with none, the memory is global


class Memory(Name):
    value: str
    tags: list[str] = []
    replaces: str = ""  # the `event_key` of the value that the user has seen under this name


def listing(request: Request) -> Response:
    def read(db: sqlite3.Connection, wanted: str) -> dict[str, object]:
        held = (row for row in matching(db) if not wanted or row["project_id"] in ("", wanted))
        memories = list(map(_shown, held))
        return {"lessons": _lessons(db, wanted), "memories": memories, "longest": LONGEST_MEMORY}

    return as_json(in_project(request, read))


def _lessons(db: sqlite3.Connection, wanted: str) -> list[dict[str, object]]:
    learned, told = lessons.listed(db, wanted, everything=True), times_told(db, wanted)
    holders = records_by_id(db, (lesson.record for lesson in learned))
    prompts = records_by_id(db, (record.turn_id for record in holders.values()))
    turns = {id_: prompts.get(record.turn_id, record).title for id_, record in holders.items()}
    paths = {each.id: each.path for each in all_projects(db)}
    is_shared = {id_: shared_in(paths.get(id_, "")) for id_ in {e.project_id for e in learned}}
    return [
        asdict(each)
        | {
            "told": told.get(each.id, 0),
            "turn": turns.get(each.record, ""),
            "shared": is_shared[each.project_id](each.text),
        }
        for each in learned
    ]


def moments(request: Request) -> Response:
    return as_json(preview.moments_of(home_of(request), request.query_params.get("project", "")))


@with_body(Judgement)
def judge(request: Request, body: Judgement) -> object:
    if body.verdict == "undo":
        return lessons.take_back(home_of(request), body.id, body.edit)
    return lessons.judge(home_of(request), body.id, body.verdict, body.text)


@with_body(ToShare)
def share(request: Request, body: ToShare) -> object:
    return {"path": lessons.share(home_of(request), [body.id], back=not body.shared)[0]}


@with_body(Memory)
def remember(request: Request, body: Memory) -> object:
    """Where that would replace a value unseen, it stores nothing and answers with that one."""

    def namesakes(db: sqlite3.Connection) -> list[sqlite3.Row]:
        theirs = matching(db, category=body.category, project_id=project_id(db, body.project))
        return [row for row in theirs if row["key"] in (body.key, body.key.strip())]

    existing = from_tables(request, namesakes)
    if existing and all(row["event_key"] != body.replaces for row in existing):
        return {"existing": _shown(existing[0])}
    value = body.value.strip()
    entry = _store(request).remember(body.key, value, body.category, body.tags, body.project)
    edit = from_tables(request, namesakes)[0]["event_key"] if existing else ""
    return {"id": entry.id, "redacted": entry.value != value, "edit": edit}


@with_body(Name)
def restore(request: Request, body: Name) -> object:
    if not _store(request).restore(body.key, body.category, body.project):
        raise NotFound(f"{body.key} has a value again, so the old one was not restored.")
    return {}


def _store(request: Request) -> MemoryStore:
    return MemoryStore.in_home(home_of(request))


def _shown(row: sqlite3.Row) -> dict[str, object]:
    return dict(row) | {"tags": json.loads(row["tags"])}


ROUTES = [
    Route("/knowledge", listing),
    Route("/knowledge/moments", moments),
    Route("/judge", judge, methods=["POST"]),
    Route("/share", share, methods=["POST"]),
    Route("/remember", remember, methods=["POST"]),
    Route("/memories/restore", restore, methods=["POST"]),
]
