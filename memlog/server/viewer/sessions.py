"""The routes that tell of sessions: a list, a recap, and one session's outline."""

import sqlite3
from itertools import pairwise

from msgspec import Struct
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


class Span(BaseModel):
    project: str | None = None
    since: str = ""
    until: str = ""

    def bounds(self) -> tuple[int | None, int | None]:
        return clock.parse_bound(self.since), clock.parse_bound(self.until, end=True)


class SessionFilters(Span):
    branch: str = ""
    pr: str = ""
    ticket: str = ""
    file: str = ""
    agent: str = ""
    live: bool = False
    limit: Count = Field(default=30, ge=1)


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
    filters = parameters(request, SessionFilters)
    since, until = filters.bounds()
    query = SessionQuery(since=since, until=until, **filters.model_dump(exclude={"since", "until"}))
    return as_json(from_tables(request, lambda db: list_sessions(db, query)))


def recap_text(request: Request) -> Response:
    period = parameters(request, Span)
    found = from_tables(request, lambda db: recap(db, period.project, "", *period.bounds()))
    return as_json({"text": found.markdown})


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
