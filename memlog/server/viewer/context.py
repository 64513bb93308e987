"""The routes that show what an agent is told, and those that change it by hand."""

import sqlite3

from msgspec.structs import asdict
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.curation import ticking
from memlog.projections.tables import pieces
from memlog.recall.context import preview
from memlog.recall.context.lines import MAX_TOKENS
from memlog.server.viewer.editing import Reference
from memlog.server.viewer.tables import in_project
from memlog.server.web import as_json, home_of, parameters, with_body
from memlog.settings import load_settings
from memlog.text import estimate_tokens


class Start(BaseModel):
    project: str = ""  # with none, a session is given only the global memories
    branch: str | None = None  # with none, that of the project's folder


class Trial(Start):
    prompt: str


class Tick(Reference):
    ticked: bool


def context(request: Request) -> Response:
    home, start = home_of(request), parameters(request, Start)

    def read(db: sqlite3.Connection, project_id: str) -> dict[str, object]:
        branches = dict.fromkeys(piece.branch for piece in pieces.with_steps(db, project_id))
        wanted = (branch for branch in branches if start.branch in (None, branch))
        latest = filter(None, (pieces.last_work(db, project_id, branch) for branch in wanted))
        going_on = (p for p in latest if not pieces.has_ended(db, project_id, p.branch, p.last_at))
        steps = [
            asdict(step) | {"branch": piece.branch} for piece in going_on for step in piece.steps
        ]
        return {"steps": steps}

    settings = load_settings(home)
    return as_json(
        in_project(request, read)
        | _sized(preview.context(home, start.project, branch=start.branch, attended=True))
        | {
            "budget": min(settings.context_tokens, MAX_TOKENS),
            "warning": preview.budget_warning(settings),
        }
    )


@with_body(Trial)
def briefing(request: Request, body: Trial) -> object:
    home = home_of(request)
    text = preview.briefing(home, body.prompt, body.project, branch=body.branch)
    return _sized(text) | {"on": load_settings(home).briefing}


def _sized(text: str) -> dict[str, object]:
    return {"text": text, "tokens": estimate_tokens(text)}


@with_body(Tick)
def tick(request: Request, body: Tick) -> object:
    change = ticking.close_step if body.ticked else ticking.reopen_step
    return {"text": change(home_of(request), body.id)}


ROUTES = [
    Route("/context", context),
    Route("/briefing", briefing, methods=["POST"]),  # a prompt may be too long for an address
    Route("/tick", tick, methods=["POST"]),
]
