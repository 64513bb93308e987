"""The branch of each session and record."""

import json
from bisect import bisect_right
from collections.abc import Iterator

from memlog import clock
from memlog.projections.tables import amendments
from memlog.projections.tables.batch import Batch

# A prompt has the time of its first copy, and its branch may have come with a slightly later one.
_LAG = clock.MINUTE
_PROMPTS = f"""SELECT id, branch, (
        SELECT max(at) FROM copies WHERE kind = 'prompt' AND session = p.session_id
        AND at BETWEEN p.at AND p.at + {_LAG} AND record = p.id)
    FROM user_prompts p WHERE session_id = ? AND at >= ? - {_LAG}"""


def assign(batch: Batch, session: str, since: int) -> None:
    if not (seen := amendments.of_session(batch.db, session, "branch")):
        return
    times = [at for at, *_ in seen]
    names = ["", *json.loads(f"[{','.join(content for *_, content in seen)}]")]
    for table, id_, old, at in list(_records(batch, session, since)):
        if (branch := names[bisect_right(times, at)]) != old:
            batch.db.execute(f"UPDATE {table} SET branch = ? WHERE id = ?", (branch, id_))
            batch.changed.add(id_)
    last = next(filter(None, reversed(names)), "")
    batch.db.execute("UPDATE sdk_sessions SET branch = ? WHERE sdk_session_id = ?", (last, session))


def _records(batch: Batch, session: str, since: int) -> Iterator[tuple[str, int, str, int]]:
    """Each one's table, id, present branch and time."""
    others = "SELECT id, branch, at FROM {} WHERE session_id = ? AND at >= ?"
    for table in ("user_prompts", "replies", "observations"):
        sql = _PROMPTS if table == "user_prompts" else others.format(table)
        for id_, branch, at in batch.db.execute(sql, (session, since)):
            yield table, id_, branch, at
