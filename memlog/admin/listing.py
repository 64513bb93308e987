"""The latest events, as far as they aren't forgotten."""

from memlog.home import Home
from memlog.log.export import Line, to_line
from memlog.log.hiding import hidden_now
from memlog.log.store import EventLog


def latest_events(
    home: Home, after: int, limit: int, type_: str = "", session: str = ""
) -> tuple[list[Line], int]:
    """The last `limit` (or with -1, all) that came `after` a seq, and the seq to go on from."""
    with EventLog(home) as log:
        head = log.head().seq
        where = "seq > ? AND seq <= ? AND ? IN ('', type) AND instr(session, ?) = 1"
        chosen = f"seq IN (SELECT seq FROM events WHERE {where} ORDER BY seq DESC LIMIT ?)"
        rows = list(log.rows(chosen, after, head, type_, session, limit))
        hidden = hidden_now(log) if rows else {}
    return [to_line(row.blank() if row.key in hidden else row) for row in rows], head
