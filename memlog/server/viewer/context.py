"""The routes that show what an agent is told, and those that change it by hand."""

import sqlite3
from typing import Literal

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.context import preview
from memlog.context.lines import MAX_TOKENS
from memlog.instructions import judging, standing
from memlog.projections.summaries.steps import open_steps, ticked_steps
from memlog.records import ticking
from memlog.server.viewer.editing import Reference
from memlog.server.viewer.tables import from_tables, in_project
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


class Judgement(Reference):
    verdict: Literal["keep", "reword", "dismiss", "undo"]
    text: str = ""


def context(request: Request) -> Response:
    home, start = home_of(request), parameters(request, Start)

    def read(db: sqlite3.Connection, project_id: str) -> dict[str, object]:
        scope = db, project_id, start.branch
        # In an order that a tick doesn't change, so that no other step moves under the pointer.
        steps = sorted([*open_steps(*scope), *ticked_steps(*scope)], key=lambda s: (-s.at, s.id))
        return {"steps": steps}

    settings = load_settings(home)
    return as_json(
        in_project(request, read)
        | _sized(preview.context(home, start.project, branch=start.branch))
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


def instructions(request: Request) -> Response:
    def read(db: sqlite3.Connection) -> dict[str, object]:
        project = parameters(request, Start).project
        given = standing.listed(db, project, "")
        everything = standing.listed(db, project, "", everything=True)
        others = [each for each in everything if each not in given]
        return {"given": given, "others": others, "markdown": standing.as_markdown(given)}

    return as_json(from_tables(request, read))


@with_body(Judgement)
def judge(request: Request, body: Judgement) -> object:
    if body.verdict == "reword":
        return judging.reword(home_of(request), body.id, body.text)
    change = {"keep": judging.keep, "dismiss": judging.dismiss, "undo": judging.undo}[body.verdict]
    return change(home_of(request), body.id)


ROUTES = [
    Route("/context", context),
    Route("/briefing", briefing, methods=["POST"]),  # a prompt may be too long for an address
    Route("/tick", tick, methods=["POST"]),
    Route("/instructions", instructions),
    Route("/judge", judge, methods=["POST"]),
]
