"""The latest events, as far as they aren't forgotten."""

from itertools import islice

from memlog.home import Home
from memlog.log.export import Line, to_line
from memlog.log.hiding import hidden_now
from memlog.log.store import EventLog


def latest_events(
    home: Home, after: int, limit: int | None, type_: str = "", session: str = ""
) -> tuple[list[Line], int]:
    """The last `limit` (or with None, all) that came `after` a seq, and the seq to go on from."""
    with EventLog(home) as log:
        head = log.head().seq
        latest = log.rows(after=after, through=head, newest_first=True)
        chosen = (r for r in latest if type_ in ("", r.type) and r.session.startswith(session))
        rows = list(islice(chosen, limit))[::-1]
        hidden = hidden_now(log) if rows else {}
    return [to_line(row.blank() if row.key in hidden else row) for row in rows], head
