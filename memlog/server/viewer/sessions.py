"""The routes that tell of sessions: a list, a recap, and one session's outline."""

import sqlite3
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog import clock
from memlog.projections.tables import pieces, sessions
from memlog.recall.context import told
from memlog.recall.records import feed, items, listing
from memlog.recall.records.handover import handover
from memlog.recall.records.listing import SessionQuery, list_sessions
from memlog.recall.records.recap import recap
from memlog.recall.records.sessions import find_session
from memlog.server.viewer.tables import Count, from_tables
from memlog.server.web import as_json, home_of, parameters
from memlog.session.model import Piece, Step
from memlog.session.settling import Lesson

_ALL = 10**6


class SessionFilters(BaseModel, str_strip_whitespace=True):
    project: str | None = None
    since: str = ""
    until: str = ""
    branch: str = ""
    pr: str = ""
    ticket: str = ""
    file: str = ""
    agent: str = ""
    live: bool = False
    limit: Count = Field(default=30, ge=1)

    def query(self) -> SessionQuery:
        since, until = clock.parse_bound(self.since), clock.parse_bound(self.until, end=True)
        return SessionQuery(since=since, until=until, **self.model_dump(exclude={"since", "until"}))


class OneSession(BaseModel):
    session: str  # its own id, the start of that, or its summary's


class Stretch(OneSession):
    at: Count = 0  # with `key`, the last entry of the page before
    key: str = ""
    until: Count = clock.LATEST


class Chapter(Struct, frozen=True):
    """A piece of work, and the time in which its records lie."""

    work: Piece
    lessons: list[Lesson]
    open_steps: list[Step]
    since: int
    until: int | None  # where the next begins


def filtered(request: Request) -> Response:
    query = parameters(request, SessionFilters).query()
    return as_json(from_tables(request, lambda db: list_sessions(db, query)))


def recap_text(request: Request) -> Response:
    query = replace(parameters(request, SessionFilters).query(), limit=_ALL)

    def read(db: sqlite3.Connection) -> str:
        is_narrowed = query.pr or query.ticket or query.file or query.agent
        among = {each.session_id for each in list_sessions(db, query)} if is_narrowed else None
        return recap(db, query.project, "", query.since, query.until, query.branch, among).markdown

    return as_json({"text": from_tables(request, read)})


def handover_text(request: Request) -> Response:
    session = parameters(request, OneSession).session
    return as_json({"text": from_tables(request, lambda db: handover(db, session)).markdown})


def outline(request: Request) -> Response:
    def read(db: sqlite3.Connection) -> dict[str, object]:
        session = find_session(db, parameters(request, OneSession).session)
        row = sessions.by_id(db, session)
        return {
            "session": session,
            "summary": feed.summary_of(db, session),  # None if it alone is forgotten
            "listed": listing.session(db, session),
            "account": sessions.summary(db, session),
            "continues": row and row["continues"],
            "chapters": _chapters(db, session),
            "told": told.of_session(home_of(request), db, session),
        }

    return as_json(from_tables(request, read))


def _chapters(db: sqlite3.Connection, session: str) -> list[Chapter]:
    """Between them they cover all of the session."""
    work = pieces.of_session(db, session)
    spans = pairwise([0, *(piece.first_at for piece in work[1:]), None])
    return [
        Chapter(
            piece, items.lessons_of(db, [piece]), pieces.open_steps(db, piece), since or 0, until
        )
        for piece, (since, until) in zip(work, spans, strict=False)
    ]


def entries(request: Request) -> Response:
    asked = parameters(request, Stretch)
    after = asked.at, asked.key
    return as_json(
        from_tables(request, lambda db: feed.of_session(db, asked.session, after, asked.until))
    )


ROUTES = [
    Route("/sessions", filtered),
    Route("/recap", recap_text),
    Route("/session", outline),
    Route("/session/entries", entries),
    Route("/session/handover", handover_text),
]
