"""Which sessions were about something."""

from contextlib import suppress

from msgspec import Struct

from memlog import access
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.recall.records.listing import Listed, SessionQuery, list_sessions
from memlog.recall.records.sessions import find_session
from memlog.recall.search import searching
from memlog.recall.search.query import MAX_LIMIT, Query

_SHORTEST_ID = 8


class Sessions(Struct, frozen=True):
    sessions: list[Listed]
    notice: str = ""


def find_sessions(home: Home, text: str, query: SessionQuery) -> Sessions:
    """The best match first, or with no text, the newest."""
    if not text.strip():
        return Sessions(access.read(home, lambda db: list_sessions(db, query)))
    with suppress(MemlogError):  # a session's own id comes before what mentions it
        if len(text.strip()) >= _SHORTEST_ID:
            return Sessions(
                access.read(home, lambda db: list_sessions(db, query, [find_session(db, text)]))
            )
    is_narrowed = query.live or query.branch or query.pr or query.ticket or query.file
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
    caveat = "These match only loosely." if chosen and not last else ""
    return Sessions(chosen[:last], f"{found.notice} {caveat}".strip())
