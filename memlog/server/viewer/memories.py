"""The routes for memories."""

import json
import sqlite3

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.memories import MemoryStore
from memlog.projections.tables.memories import matching
from memlog.recall.context.lines import LONGEST_MEMORY
from memlog.server.viewer.tables import from_tables, in_project, project_id
from memlog.server.web import as_json, home_of, with_body


class Name(BaseModel):
    key: str
    category: str = "fact"
    project: str = ""  # with none, the memory is global


class Memory(Name):
    value: str
    tags: list[str] = []
    replaces: str = ""  # the `event_key` of the value that the user has seen under this name


def listing(request: Request) -> Response:
    """A project's own, and the global ones."""

    def read(db: sqlite3.Connection, wanted: str) -> list[dict[str, object]]:
        rows = sorted(matching(db), key=lambda row: -row["at"])
        return [_shown(row) for row in rows if not wanted or row["project_id"] in ("", wanted)]

    return as_json({"memories": in_project(request, read), "longest": LONGEST_MEMORY})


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
    return {"id": entry.id, "redacted": entry.value != value, "replaced": bool(existing)}


@with_body(Name)
def restore(request: Request, body: Name) -> object:
    return {"restored": _store(request).restore(body.key, body.category, body.project)}


def _store(request: Request) -> MemoryStore:
    return MemoryStore.in_home(home_of(request))


def _shown(row: sqlite3.Row) -> dict[str, object]:
    return dict(row) | {"tags": json.loads(row["tags"])}


ROUTES = [
    Route("/memories", listing),
    Route("/remember", remember, methods=["POST"]),
    Route("/memories/restore", restore, methods=["POST"]),
]
