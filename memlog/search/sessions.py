"""Which sessions were about something."""

from msgspec import Struct

from memlog import access
from memlog.home import Home
from memlog.records.listing import Session, SessionQuery, list_sessions
from memlog.search import searching
from memlog.search.query import MAX_LIMIT, Query


class Sessions(Struct, frozen=True):
    sessions: list[Session]
    notice: str = ""


def find_sessions(home: Home, text: str, query: SessionQuery) -> Sessions:
    """The best match first, or with no text, the newest."""
    if not text.strip():
        return Sessions(access.read(home, lambda db: list_sessions(db, query)))
    is_narrowed = query.branch or query.pr or query.ticket or query.file
    found = searching.search(
        home,
        Query(
            text=text,
            project=query.project,
            folder=query.folder,
            since=query.since,
            until=query.until,
            agent=query.agent,
            by_session=True,
            limit=MAX_LIMIT if is_narrowed else query.offset + query.limit,
        ),
    )
    among = [hit.session_id for hit in found.results]
    firm = {hit.session_id for hit in found.results if not hit.loose}
    chosen = access.read(home, lambda db: list_sessions(db, query, among))
    # Nearly every session matches loosely, so those count only as far as they outrank a firm one.
    last = max((n for n, each in enumerate(chosen, 1) if each.session_id in firm), default=None)
    caveat = "These match only loosely." * bool(chosen and not last)
    return Sessions(chosen[:last], f"{found.notice} {caveat}".strip())
