"""Handing the log out: as an export, or as a listing."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from memlog.database import IN_LIST, as_list
from memlog.home import Home
from memlog.log.export import Line, export_lines, to_line
from memlog.log.hiding import hidden_now
from memlog.log.rows import Row
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TYPES
from memlog.projections.store import open_tables
from memlog.recall.projects import require_project
from memlog.services import upkeep

_TOMBSTONES = {kind.tag() for kind in TOMBSTONE_TYPES}


def export(
    home: Home,
    project: str = "",
    folder: str = "",
    since: int | None = None,
    until: int | None = None,
) -> Iterator[bytes]:
    """The whole log, exactly; or a part, with every tombstone and without what those hide."""
    with suppress(*upkeep.FAILURES):
        upkeep.ingest(home)
    with EventLog(home) as log:
        rows: Iterable[Row] = log.rows()
        if project or since is not None or until is not None:

            def choose() -> Callable[[Row], bool]:
                with open_tables(home.tables) as db:
                    return in_projects(db, [require_project(db, project, folder).id])

            belongs = upkeep.freshly(home, choose) if project else lambda row: True
            hidden = hidden_now(log)
            rows = (
                row
                for row in rows
                if row.type in _TOMBSTONES
                or (
                    row.key not in hidden
                    and (since or 0) <= row.at <= (until or row.at)
                    and belongs(row)
                )
            )
        yield from export_lines(rows)


def in_projects(db: sqlite3.Connection, ids: Iterable[str]) -> Callable[[Row], bool]:
    """A test of whether an event is about one of these projects."""
    listed = (as_list(ids),)
    sessions = {
        s
        for (s,) in db.execute(
            f"SELECT sdk_session_id FROM sdk_sessions WHERE project_id {IN_LIST}", listed
        )
    }
    places = {
        place
        for (place,) in db.execute(f"SELECT place FROM places WHERE project_id {IN_LIST}", listed)
    }
    touches = db.execute(
        f"""SELECT e.key FROM memory_events given JOIN places USING (place)
            JOIN memory_events e ON e.subject = given.key AND NOT e.gives_value
            WHERE project_id {IN_LIST}""",
        listed,
    )
    keys = {key for (key,) in touches}
    return lambda row: (
        row.session in sessions if row.session else row.place in places or row.key in keys
    )


def latest_events(
    home: Home, after: int, limit: int, type_: str = "", session: str = ""
) -> tuple[list[Line], int]:
    """The last `limit` (or with -1, all) that came `after` a seq, and the seq to go on from."""
    with EventLog(home) as log:
        head = log.head().seq
        where = "seq > ? AND seq <= ? AND ? IN ('', type) AND ? IN ('', session)"
        chosen = f"seq IN (SELECT seq FROM events WHERE {where} ORDER BY seq DESC LIMIT ?)"
        rows = list(log.rows(chosen, after, head, type_, session, limit))
        hidden = hidden_now(log) if rows else {}
    return [to_line(row.blank() if row.key in hidden else row) for row in rows], head
