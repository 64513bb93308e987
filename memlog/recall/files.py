"""The history of one file: the sessions that touched it, and why."""

import sqlite3
from itertools import groupby

from msgspec import Struct

from memlog.home import Home
from memlog.projections.records import Record, select_records
from memlog.projections.rules import read_request
from memlog.projections.store import open_tables
from memlog.recall.filters import Filters
from memlog.recall.projects import find_project, require_project
from memlog.recall.query import Query

_RECORDS = 2000


class Visit(Struct, frozen=True):
    """What one session did with the file."""

    session_id: str
    summary_id: int | None
    agent: str
    created_at: str
    modified: bool
    reasons: list[str]  # the requests that led to it
    observations: list[Record]


def file_history(
    home: Home, path: str, project: str | None, folder: str, limit: int = 20
) -> list[Visit]:
    """Newest first."""
    with open_tables(home.tables) as db:
        query = Query(file=path, project=project, folder=folder, types=("observation",))
        found = require_project(db, project, folder) if project else find_project(db, None, folder)
        filters = Filters.of(db, query, found)
        where, values = filters.as_sql()
        records = select_records(db, f"{where} ORDER BY at DESC LIMIT {_RECORDS}", *values)
        records.sort(key=lambda record: (record.session_id, record.at))
        visits = []
        for session, group in groupby(records, lambda record: record.session_id):
            touches = list(group)
            changes = [
                r for r in touches if not set(r.files_modified).isdisjoint(filters.files or ())
            ]
            summary = db.execute(
                "SELECT id FROM session_summaries WHERE session_id = ?", (session,)
            ).fetchone()
            reasons = (
                _request_before(db, session, number)
                for number in sorted({r.prompt_number for r in changes or touches})
            )
            visits.append(
                Visit(
                    session_id=session,
                    summary_id=summary[0] if summary else None,
                    agent=touches[0].agent,
                    created_at=touches[-1].created_at,
                    modified=bool(changes),
                    reasons=list(dict.fromkeys(filter(None, reasons))),
                    observations=changes or touches,
                )
            )
    return sorted(visits, key=lambda visit: visit.created_at, reverse=True)[:limit]


def _request_before(db: sqlite3.Connection, session: str, number: int) -> str:
    """Looks back past prompts that only say to go on."""
    prompts = db.execute(
        """SELECT content FROM user_prompts WHERE session_id = ? AND prompt_number <= ?
           ORDER BY prompt_number DESC LIMIT 5""",
        (session, number),
    )
    return next(filter(None, (read_request(content) for (content,) in prompts)), "")
