"""`sdk_sessions`. Every column is a minimum, a maximum or an "any", so order can't matter."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from memlog import clock
from memlog.events import (
    CallRefused,
    ContextCompacted,
    Event,
    Message,
    NoteImported,
    Place,
    SessionEnded,
    SessionStarted,
    SummaryImported,
    ToolCalled,
)
from memlog.log.rows import to_place
from memlog.projections import store
from memlog.projections.tables import amendments
from memlog.projections.tables.batch import Batch

_ACTIVITY = (
    *(SessionStarted, SessionEnded, Message, ToolCalled, CallRefused, ContextCompacted),
    *(NoteImported, SummaryImported),
)


def by_id(db: sqlite3.Connection, session: str) -> sqlite3.Row | None:
    return next(db.execute("SELECT * FROM sdk_sessions WHERE sdk_session_id = ?", (session,)), None)


def place_of(db: sqlite3.Connection, session: str) -> Place | None:
    row = by_id(db, session)
    return to_place(row["place"]) if row and row["place"] else None


def ids(db: sqlite3.Connection, project_id: str = "", since: int = 0) -> list[str]:
    """Of one project's sessions, or of all, that were active since then."""
    sql = "SELECT sdk_session_id FROM sdk_sessions WHERE ? IN ('', project_id) AND last_at >= ?"
    return [id_ for (id_,) in db.execute(sql, (project_id, since))]


def span(db: sqlite3.Connection, project_id: str = "") -> tuple[int | None, int | None]:
    """The first and the last activity."""
    sql = "SELECT min(first_at), max(last_at) FROM sdk_sessions WHERE ? IN ('', project_id)"
    return tuple(db.execute(sql, (project_id,)).fetchone())


def agents(db: sqlite3.Connection, project_id: str = "") -> list[str]:
    return _latest_first(db, "agent", project_id)


def branches(db: sqlite3.Connection, project_id: str = "") -> list[str]:
    return _latest_first(db, "branch", project_id)


def _latest_first(db: sqlite3.Connection, column: str, project_id: str) -> list[str]:
    sql = f"""SELECT {column} FROM sdk_sessions WHERE ? IN ('', project_id) AND {column} != ''
              GROUP BY 1 ORDER BY max(last_at) DESC, 1"""
    return [value for (value,) in db.execute(sql, (project_id,))]


def note_all(batch: Batch, events: Iterable[Event]) -> None:
    by_session = defaultdict(list)
    for event in events:
        if event.session and isinstance(event.body, _ACTIVITY):
            by_session[event.session].append(event)
    for session, activity in by_session.items():
        _note(batch, session, activity)


def link(batch: Batch, session: str) -> None:
    for *_, previous in amendments.of_session(batch.db, session, "continues")[:1]:
        sql = "UPDATE sdk_sessions SET continues = ? WHERE sdk_session_id = ?"
        batch.db.execute(sql, (json.loads(previous), session))


def clear(batch: Batch, session: str) -> None:
    batch.db.execute("DELETE FROM sdk_sessions WHERE sdk_session_id = ?", (session,))


def _note(batch: Batch, session: str, events: list[Event]) -> None:
    old: dict[str, Any] = dict(by_id(batch.db, session) or {})

    def known(*columns: str) -> list[Any]:
        return [old[column] for column in columns if old.get(column) is not None]

    def having(kind: type) -> list[Event]:
        return [event for event in events if isinstance(event.body, kind)]

    earliest = min(event.at for event in events)
    first_at = min([earliest, *known("first_at")])
    last_at = max([*(event.at for event in events), *known("last_at")])
    end_at = max([0, *(event.at for event in having(SessionEnded)), *known("end_at")])
    placings = [
        (min(e.at for e in events if e.place == place), store.as_json(place))
        for place in {e.place for e in events}
        if place
    ]
    placings += [(old["placed_at"], old["place"])] if old.get("place") else []
    # A folder that was seen says more than a bare name from another tool, however early.
    located = [placing for placing in placings if to_place(placing[1]).path]
    placed_at, place = min(located or placings, default=(None, None))
    live = any([*map(_is_live, events), *known("live")])
    historic = any([*map(_is_historic, events), *known("historic")])
    # History has no ending of its own: all that will be known of it is there.
    completed = end_at == last_at or (historic and not live)

    store.put(
        batch.db,
        "sdk_sessions",
        old
        | {
            "sdk_session_id": session,
            "agent": min([*(event.agent for event in events), *known("agent")]),
            "status": "completed" if completed else "active",
            "created_at": clock.to_iso(first_at),
            "completed_at": clock.to_iso(last_at) if completed else None,
            "summary_id": min(
                [*(e.seq for e in having(SessionStarted)), *known("summary_id")], default=None
            ),
            "place": place,
            "placed_at": placed_at,
            "first_at": first_at,
            "last_at": last_at,
            "end_at": end_at,
            "live": live,
            "historic": historic,
        },
    )
    batch.touch(session, earliest)
    batch.regroup |= (place, first_at) != (old.get("place"), old.get("first_at"))


def _is_live(event: Event) -> bool:
    if isinstance(event.body, Message):
        return event.body.via in ("hook", "http")
    return isinstance(event.body, SessionStarted) and bool(event.body.source)


def _is_historic(event: Event) -> bool:
    if isinstance(event.body, Message):
        return event.body.via in ("transcript", "import")
    return isinstance(event.body, NoteImported | SummaryImported)
