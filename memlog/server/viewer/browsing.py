"""The routes that read the memory."""

import sqlite3
from functools import partial

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.admin.stats import stats
from memlog.context import preview
from memlog.context.budget import MAX_TOKENS
from memlog.errors import NotFound
from memlog.log.export import to_line
from memlog.log.hiding import hidden_now
from memlog.log.store import EventLog
from memlog.projections import updating
from memlog.projections.summaries import queries
from memlog.projections.tables import projects
from memlog.projections.tables.memories import matching
from memlog.records import details, feed
from memlog.records.activity import activity
from memlog.server.viewer.tables import Count, from_tables
from memlog.server.web import as_json, home_of, parameters
from memlog.settings import load_settings
from memlog.text import estimate_tokens

_NEIGHBOURS = 12


class InProject(BaseModel):
    project: str = ""  # its id; with none, all


class FeedPage(InProject):
    type: str = ""
    at: Count | None = None  # with `id`, the last entry of the page before
    id: Count = 0


class SessionPage(BaseModel):
    session: str
    at: Count = 0  # with `key`, the last entry of the page before
    key: str = ""


class Seq(BaseModel):
    seq: Count


def overview(request: Request) -> Response:
    def read(db: sqlite3.Connection) -> dict[str, object]:
        return {"projects": projects.overview(db), "position": feed.position(db)}

    return as_json(from_tables(request, read))


def newest(request: Request) -> Response:
    page = parameters(request, FeedPage)
    before = None if page.at is None else (page.at, page.id)
    return as_json(
        from_tables(request, lambda db: feed.newest(db, page.project, page.type, before))
    )


def session_summary(request: Request) -> Response:
    session = parameters(request, SessionPage).session
    if summary := from_tables(request, partial(feed.summary_of, session_id=session)):
        return as_json(summary)
    raise NotFound(f"There is no session {session}; it may be forgotten. Choose one in Sessions.")


def session_entries(request: Request) -> Response:
    page = parameters(request, SessionPage)
    after = page.at, page.key
    return as_json(from_tables(request, lambda db: feed.of_session(db, page.session, after)))


def record(request: Request) -> Response:
    home, reference = home_of(request), request.path_params["id"]
    return as_json(updating.with_repair(home, lambda: details.show(home, [reference]))[0])


def timeline(request: Request) -> Response:
    around = partial(
        details.timeline, home_of(request), request.path_params["id"], _NEIGHBOURS, _NEIGHBOURS
    )
    return as_json(from_tables(request, lambda db: feed.entries(db, around())))


def event(request: Request) -> Response:
    """The log itself says what is forgotten, since the tables may lag behind it."""
    seq = Seq.model_validate(request.path_params).seq
    with EventLog(home_of(request)) as log:
        hidden = hidden_now(log)
        if not (rows := list(log.rows(seqs=[seq]))):
            raise NotFound(f"There is no event {seq}. A record's details link to its events.")
    return as_json(to_line(rows[0].blank() if rows[0].key in hidden else rows[0]))


def context(request: Request) -> Response:
    home, project = home_of(request), parameters(request, InProject).project
    text = preview.context(home, project)
    steps = from_tables(
        request, lambda db: queries.steps_left_open(db, queries.recent_summaries(db, project))
    )
    return as_json(
        {
            "text": text,
            "tokens": estimate_tokens(text),
            "budget": min(load_settings(home).context_tokens, MAX_TOKENS),
            "steps": [step._asdict() for step in steps],
        }
    )


def memories(request: Request) -> Response:
    """A project's own, and the global ones."""
    project = parameters(request, InProject).project
    rows = sorted(from_tables(request, matching), key=lambda row: -row["at"])
    return as_json([dict(row) for row in rows if not project or row["project_id"] in ("", project)])


def statistics(request: Request) -> Response:
    project = parameters(request, InProject).project
    scoped = from_tables(request, partial(activity, project_id=project))
    return as_json({"activity": scoped, "home": stats(home_of(request))})


ROUTES = [
    Route("/overview", overview),
    Route("/feed", newest),
    Route("/session", session_summary),
    Route("/session/entries", session_entries),
    Route("/records/{id}", record),
    Route("/records/{id}/timeline", timeline),
    Route("/events/{seq}", event),
    Route("/context", context),
    Route("/memories", memories),
    Route("/statistics", statistics),
]
