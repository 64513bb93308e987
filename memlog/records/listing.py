"""Sessions in brief, and how to get back into each."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec import Struct

from memlog import clock
from memlog.agents import registry
from memlog.errors import MemlogError
from memlog.projections import records
from memlog.projections.summaries import queries, work
from memlog.projections.summaries.queries import Account
from memlog.projections.tables import sessions
from memlog.records.files import recorded_paths
from memlog.records.projects import project_meant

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
    limit: int = 20
    offset: int = 0


class Session(Struct, frozen=True, kw_only=True):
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

    @property
    def links(self) -> list[str]:
        numbers = (f"PR {number}" for number in self.pull_requests)
        return list(filter(None, (self.branch, *numbers, *self.tickets)))


def list_sessions(
    db: sqlite3.Connection, query: SessionQuery, among: Sequence[str] | None = None
) -> list[Session]:
    """Newest first, or in the order of the session ids that they are chosen from."""
    project = project_meant(db, query.project, query.folder)
    if query.folder and not project:
        return []
    project_id = project.id if project else ""
    tests = list(_tests(db, query, project_id))
    if query.file:
        paths = recorded_paths(db, query.file, query.folder, project)
        touching = records.by_date(db, records.Filters(files=paths), _ALL)
        tests.append(_one_of({record.session_id for record in touching}))
    if among is None:
        limit = _ALL if tests else query.offset + query.limit
        accounts = queries.latest_accounts(db, project_id, since=query.since or 0, limit=limit)
    else:
        known = queries.accounts(db, among)
        accounts = [known[id_] for id_ in among if id_ in known]
    chosen = (account for account in accounts if all(test(account) for test in tests))
    return [
        _in_brief(db, each) for each in islice(chosen, query.offset, query.offset + query.limit)
    ]


def session(db: sqlite3.Connection, session_id: str) -> Session | None:
    account = queries.accounts(db, [session_id]).get(session_id)
    return _in_brief(db, account) if account else None


def _in_brief(db: sqlite3.Connection, account: Account) -> Session:
    row, place = sessions.by_id(db, account.session_id), sessions.place_of(db, account.session_id)
    assert row
    agent = registry.find(account.agent)
    return Session(
        id=account.id,
        session_id=account.session_id,
        project=account.project,
        agent=account.agent,
        branch=row["branch"],
        title=account.title,
        outcome=account.outcome,
        resume=agent.resume(account.session_id) if agent else "",
        folder=place.path if place else "",
        created_at=row["created_at"],
        last_at=clock.to_iso(account.at),
        pull_requests=list(dict.fromkeys(r.number for r in account.pull_requests if r.number)),
        tickets=account.tickets,
    )


def _tests(
    db: sqlite3.Connection, query: SessionQuery, project_id: str
) -> Iterator[Callable[[Account], bool]]:
    def row(account: Account) -> sqlite3.Row:
        found = sessions.by_id(db, account.session_id)
        assert found
        return found

    if (until := query.until) is not None:
        yield lambda account: row(account)["first_at"] <= until
    if query.branch:
        pieces = work.latest(db, project_id, query.branch, limit=_ALL)
        worked_on_it = _one_of({piece.session_id for piece in pieces})
        yield lambda account: worked_on_it(account) or row(account)["branch"] == query.branch
    if query.pr:
        number, address = _pull_request(query.pr.strip())
        yield lambda account: any(
            each.number == number and (not (address and each.url) or each.url == address)
            for each in account.pull_requests
        )
    if ticket := query.ticket.strip().casefold():
        yield lambda account: ticket in map(str.casefold, account.tickets)
    if agent := registry.canonical(query.agent):
        yield lambda account: account.agent == agent


def _one_of(session_ids: set[str]) -> Callable[[Account], bool]:
    return lambda account: account.session_id in session_ids


def _pull_request(name: str) -> tuple[int, str]:
    """Its number, and its address if that was given."""
    if found := re.match(r"https?://\S+?/(?:pull|pulls|merge_requests)/([0-9]{1,9})", name):
        return int(found[1]), found[0]
    if found := re.fullmatch(r"(?i:pr)? ?[#!]?([0-9]{1,9})", name):
        return int(found[1]), ""
    raise MemlogError(f"{name!r} is not a pull request. Give its number or its address.")
