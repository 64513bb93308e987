"""Which sessions were about something."""

from msgspec import Struct

from memlog import access
from memlog.home import Home
from memlog.records.listing import Session, SessionQuery, list_sessions
from memlog.search import searching
from memlog.search.query import Query

_SEARCHED = 100  # sessions, among which the other filters choose


class Sessions(Struct, frozen=True):
    sessions: list[Session]
    notice: str = ""


def find_sessions(home: Home, text: str, query: SessionQuery) -> Sessions:
    """The best match first, or with no text, the newest."""
    if not text.strip():
        return Sessions(access.read(home, lambda db: list_sessions(db, query)))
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
            limit=max(_SEARCHED, query.offset + query.limit),
        ),
    )
    # Nearly every session matches loosely, so those count only as far as they outrank a firm one.
    firm = [n for n, hit in enumerate(found.results, 1) if not hit.loose]
    among = [hit.session_id for hit in found.results[: max(firm, default=None)]]
    chosen = access.read(home, lambda db: list_sessions(db, query, among))
    caveat = "These match only loosely." * bool(chosen and not firm)
    return Sessions(chosen, f"{found.notice} {caveat}".strip())
