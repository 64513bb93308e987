"""The routes that list, find and count records."""

import re
import sqlite3
from functools import partial

from msgspec.structs import asdict
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.admin.stats import stats
from memlog.capture.consent import is_paused
from memlog.curation import correcting
from memlog.errors import NotFound
from memlog.log.export import to_line
from memlog.log.hiding import hidden_now
from memlog.log.store import EventLog
from memlog.projections.tables import observations, projects, sessions
from memlog.recall.context import told
from memlog.recall.records import details, feed
from memlog.recall.records.activity import activity
from memlog.recall.search import searching
from memlog.server.search_parameters import SearchParameters
from memlog.server.viewer.tables import Count, from_tables, in_project, with_log
from memlog.server.web import as_json, home_of, parameters

_NEIGHBOURS = 12
_FILES_OFFERED = 2000


class FeedPage(BaseModel):
    type: str = ""
    at: Count | None = None  # with `id`, the last entry of the page before
    id: Count = 0


def overview(request: Request) -> Response:
    def read(db: sqlite3.Connection, log: EventLog) -> dict[str, object]:
        position = feed.position(db)
        return {"projects": projects.overview(db), "position": position, "paused": is_paused(log)}

    return as_json(with_log(request, read))


def project(request: Request) -> Response:
    return as_json(in_project(request, lambda _, id_: {"id": id_}))


def choices(request: Request) -> Response:
    """What a filter can be set to."""

    def read(db: sqlite3.Connection, project_id: str) -> dict[str, list[str]]:
        return {
            "agent": sessions.agents(db, project_id),
            "branch": sessions.branches(db, project_id),
        }

    return as_json(in_project(request, read))


def files(request: Request) -> Response:
    busiest = in_project(request, partial(observations.busiest_files, limit=_FILES_OFFERED))
    return as_json(list(dict.fromkeys(file["path"] for file in busiest)))


def newest(request: Request) -> Response:
    page = parameters(request, FeedPage)
    before = None if page.at is None else (page.at, page.id)
    return as_json(in_project(request, lambda db, id_: feed.newest(db, id_, page.type, before)))


def search(request: Request) -> Response:
    """Unlike /api/search it waits for the index, since a tab asks as soon as the tables change."""
    found = searching.search(home_of(request), parameters(request, SearchParameters).query())
    theirs = from_tables(
        request, lambda db: sessions.summaries(db, {h.session_id for h in found.results})
    )
    titles = {session: account.title for session, account in theirs.items()}
    return as_json(asdict(found) | {"sessions": titles})


def record(request: Request) -> Response:
    def read(db: sqlite3.Connection, log: EventLog) -> dict[str, object]:
        found = details.record_meant(db, request.path_params["id"])
        return asdict(details.detail(db, log, found)) | {
            "parts": correcting.parts_of(db, log, found.id)
        }

    return as_json(with_log(request, read))


def timeline(request: Request) -> Response:
    def read(db: sqlite3.Connection) -> dict[str, object]:
        anchor = details.record_meant(db, request.path_params["id"])
        around = details.timeline(db, anchor, _NEIGHBOURS, _NEIGHBOURS)
        return {"anchor": anchor.id, "entries": feed.entries(db, around)}

    return as_json(from_tables(request, read))


def event(request: Request) -> Response:
    """The log itself says what is forgotten, since the tables may lag behind it."""
    seq = request.path_params["seq"]
    with EventLog(home_of(request)) as log:
        rows = list(log.rows(seqs=[int(seq)])) if re.fullmatch("[0-9]{1,18}", seq) else []
        if not rows:
            raise NotFound(f"There is no event {seq}. A record's details link to its events.")
        [row] = rows
        is_hidden = row.payload is not None and row.key in hidden_now(log)
    return as_json({"event": to_line(row.blank() if is_hidden else row), "restorable": is_hidden})


def statistics(request: Request) -> Response:
    home = home_of(request)

    def read(db: sqlite3.Connection, project_id: str) -> dict[str, object]:
        return {"activity": activity(db, project_id), "told": told.totals(home, db, project_id)}

    return as_json(in_project(request, read) | {"home": stats(home)})


ROUTES = [
    Route("/overview", overview),
    Route("/project", project),
    Route("/choices", choices),
    Route("/files", files),
    Route("/feed", newest),
    Route("/search", search),
    Route("/records/{id:path}/timeline", timeline),
    Route("/records/{id:path}", record),
    Route("/events/{seq:path}", event),
    Route("/statistics", statistics),
]
