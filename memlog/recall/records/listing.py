"""Sessions in brief, and how to get back into each."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from memlog import clock
from memlog.agents import registry
from memlog.errors import MemlogError
from memlog.projections import records
from memlog.projections.tables import pieces, sessions
from memlog.recall.records.files import recorded_paths
from memlog.recall.records.projects import project_meant
from memlog.session.model import Piece, SessionSummary
from memlog.session.pieces import merged_requests
from memlog.session.summary import main_piece
from memlog.session.tickets import keys_in

_ALL = -1  # as a limit


class SessionQuery(Struct, frozen=True, kw_only=True):
    project: str | None = None  # a name, an id or a path
    folder: str = ""  # the caller's, whose project is meant if none is named; with neither, all
    since: int | None = None
    until: int | None = None
    branch: str = ""  # on which it worked at any time
    pr: str = ""  # a number or an address
    ticket: str = ""
    file: str = ""  # a path, or its last parts
    agent: str = ""
    live: bool = False  # only those that are running now
    minor: bool = True  # also those, even beside real work
    limit: int = 20
    offset: int = 0


class Listed(Struct, frozen=True, kw_only=True):
    id: int  # of its summary
    session_id: str
    project: str
    agent: str
    branch: str  # on which it last worked
    title: str
    outcome: str
    resume: str  # the command that reopens it; empty for an agent that memlog doesn't know
    folder: str  # in which to run that
    created_at: str
    last_at: str
    pull_requests: list[int]
    tickets: tuple[str, ...]
    minor: bool  # it did nothing, or only a program or another agent asked for it
    live: bool
    doing: str  # the title of its latest piece of work
    files: tuple[str, ...]  # some that this has changed

    @property
    def links(self) -> list[str]:
        numbers = (f"PR {number}" for number in self.pull_requests)
        return list(filter(None, (self.branch, *numbers, *self.tickets)))


def list_sessions(
    db: sqlite3.Connection, query: SessionQuery, among: Sequence[str] | None = None
) -> list[Listed]:
    """Newest first, or in the order of the session ids that they are chosen from."""
    project = project_meant(db, query.project, query.folder)
    if query.folder and not project:
        return []
    project_id = project.id if project else ""
    if among is None:
        among = sessions.latest(db, project_id, query.since or 0, query.until or clock.LATEST)
    if query.file:
        paths = recorded_paths(db, query.file, query.folder, project)
        touching = {
            each.session_id for each in records.by_date(db, records.Filters(files=paths), _ALL)
        }
        among = [id_ for id_ in among if id_ in touching]
    if query.live:
        running = {row["sdk_session_id"] for row in sessions.live(db, clock.now())}
        among = [id_ for id_ in among if id_ in running]
    tests = list(_tests(query))
    found = ((session(db, id_, project_id), id_) for id_ in among)
    chosen = (
        listed
        for listed, id_ in found
        if listed and all(test(listed, pieces.of_session(db, id_)) for test in tests)
    )
    shown = (each for each in chosen if query.minor or not each.minor)
    page = list(islice(shown, query.offset, query.offset + query.limit))
    return page if page or query.minor else list_sessions(db, replace(query, minor=True), among)


def session(db: sqlite3.Connection, session_id: str, project_id: str = "") -> Listed | None:
    """With a project that it only moved to, as far as it worked in that."""
    row, summary = sessions.by_id(db, session_id), sessions.summary(db, session_id)
    is_live = bool(row and sessions.is_live(row, clock.now()))
    if not (row and summary):
        return None
    work = [
        p
        for p in pieces.of_session(db, session_id)
        if p.project_id == (project_id or summary.project_id)
    ]
    told: SessionSummary | Piece = summary
    if work and project_id not in ("", summary.project_id):
        told = main_piece(work)
    agent, place = registry.find(summary.agent), sessions.place_of(db, session_id)
    requests = merged_requests(request for piece in work for request in piece.pull_requests)
    return Listed(
        id=summary.id,
        session_id=session_id,
        project=told.project,
        agent=summary.agent,
        branch=row["branch"],
        title=told.title,
        outcome=told.outcome,
        resume=agent.resume(session_id) if agent else "",
        folder=place.path if place else "",
        created_at=row["created_at"],
        last_at=clock.to_iso(summary.at),
        pull_requests=[request.number for request in requests if request.number],
        tickets=told.tickets,
        minor=told.minor,
        live=is_live,
        doing=work[-1].title if work else "",
        files=work[-1].files_changed[:5] if work else (),
    )


def _tests(query: SessionQuery) -> Iterator[Callable[[Listed, list[Piece]], bool]]:
    if branch := query.branch.strip():
        yield lambda listed, work: branch in (listed.branch, *(piece.branch for piece in work))
    if query.pr:
        number, address = _pull_request(query.pr.strip())
        yield lambda _, work: any(
            each.number == number and (not (address and each.url) or each.url == address)
            for piece in work
            for each in piece.pull_requests
        )
    if ticket := query.ticket.strip().upper():  # the user vouches for its being one
        yield lambda _, work: any(
            ticket in (*piece.tickets, *piece.keys_named, *keys_in(piece.branch.upper()))
            for piece in work
        )
    if agent := registry.canonical(query.agent):
        yield lambda listed, _: listed.agent == agent


def _pull_request(name: str) -> tuple[int, str]:
    """Its number, and its address if that was given."""
    if found := re.match(r"https?://\S+?/(?:pull|pulls|merge_requests)/([0-9]{1,9})", name):
        return int(found[1]), found[0]
    if found := re.fullmatch(r"(?i:pr)? ?[#!]?([0-9]{1,9})", name):
        return int(found[1]), ""
    raise MemlogError(f"{name!r} is not a pull request. Give its number or its address.")
