"""Which session a person means."""

import re
import sqlite3

from memlog.errors import MemlogError, NotFound
from memlog.projections.records import records_by_id
from memlog.projections.tables import sessions
from memlog.text import first_few

_SHOWN = 5  # of the sessions that fit


def find_session(db: sqlite3.Connection, reference: int | str) -> str:
    """A session's own id, given that id, the id of its summary, or a start that only it has."""
    name = str(reference).strip()
    if sessions.by_id(db, name):
        return name
    number = re.fullmatch(r"#?([0-9]{1,18})", name)
    record = records_by_id(db, [int(number[1])]).get(int(number[1])) if number else None
    if record and record.kind == "summary":
        return record.session_id
    fitting = sorted(id_ for id_ in sessions.ids(db) if name and id_.startswith(name))
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        some = first_few(fitting, _SHOWN)
        raise MemlogError(
            f"{len(fitting)} sessions start with {name}: {some}. Give more of the id."
        )
    if record and record.session_id:
        raise NotFound(f"#{record.id} is not a session, but a record of {record.session_id}.")
    raise NotFound(f"There is no session {name!r}. `memlog sessions` lists them.")
