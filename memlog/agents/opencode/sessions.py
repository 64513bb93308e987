"""Earlier sessions, from OpenCode's database. Its tables of credentials are never read."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path

from memlog import clock, jsonl
from memlog.agents.opencode import parts
from memlog.agents.opencode.files import NAME
from memlog.agents.reader import Cursor
from memlog.events import Body, Event, PromptSubmitted
from memlog.jsonl import Json, Tally, text_in
from memlog.places import observe

_TABLES = {"session", "message", "part"}
_BOOKKEEPING = (
    *("text", "tool", "reasoning", "file", "agent", "subtask", "step-start", "step-finish"),
    *("snapshot", "patch", "retry", "compaction"),
)
# Each session with the one that a person started, which for a subagent is further up.
_SESSIONS = """
WITH RECURSIVE family (id, began, root, folder) AS (
    SELECT id, time_created, id, directory FROM session WHERE parent_id IS NULL
    UNION SELECT s.id, time_created, root, folder FROM session s JOIN family f ON parent_id = f.id
) SELECT * FROM family ORDER BY began"""
# A fork copies earlier messages under new ids, but with their times.
_PARTS = """
SELECT m.id, m.time_created, cast(m.data AS BLOB), p.id, p.time_created, cast(p.data AS BLOB)
FROM message m JOIN part p ON p.message_id = m.id
WHERE m.session_id = ? AND m.time_created >= ? ORDER BY m.time_created, m.id, p.id"""


def recognises(path: Path) -> bool:
    """As an immutable file, which leaves nothing beside another program's database."""
    with suppress(sqlite3.Error), closing(_open(path, "immutable=1")) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        return tables >= _TABLES or path.name == "opencode.db"  # all may still be in the WAL
    return False


def read_sessions(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    with closing(_open(path, "mode=ro")) as db:
        for session, began, root, folder in db.execute(_SESSIONS).fetchall():
            rows = db.execute(_PARTS, (session, began)).fetchall()
            for _, message in groupby(rows, key=lambda row: row[0]):
                try:
                    subagent = "" if session == root else session
                    yield from _events([*message], root, folder, subagent, tally)
                except (ValueError, TypeError) as error:
                    tally.reject(f"{path}, session {session}", error)


def _events(
    rows: list[sqlite3.Row], session: str, folder: str, subagent: str, tally: Tally
) -> Iterator[Event]:
    def event(own_id: str, milliseconds: int, body: Body) -> Event:
        key, at = f"{NAME}:{own_id}", clock.checked(milliseconds * 1000)
        return Event(key=key, at=at, agent=NAME, session=session, place=place, body=body)

    place = observe(folder)
    message_id, sent, data, *_ = rows[0]
    message = jsonl.parse_object(data)
    found = [(part_id, at, jsonl.parse_object(data)) for *_, part_id, at, data in rows]
    if message.get("role") == "user":
        if not subagent and (text := parts.typed_text([part for *_, part in found])):
            yield event(message_id, sent, PromptSubmitted(text=text, via="transcript"))
        return
    for part_id, at, part in found:
        kind = text_in(part, "type")
        is_unfinished = kind == "text" and "time" in part and "end" not in part["time"]
        is_left_out = is_unfinished or message.get("summary")
        if not is_left_out and (body := parts.body_of(part, folder, subagent)):
            yield (happened := event(part_id, _finished_at(part) or at, body))
            yield from parts.refusal(happened, part)
        elif kind in _BOOKKEEPING:
            tally.ignored += 1
        else:
            tally.pass_over(f"OpenCode: {kind or 'no type'}")


def _finished_at(part: Json) -> int:
    match part:
        case {"state": {"time": {"end": int(end)}}} | {"time": {"end": int(end)}}:
            return end
    return 0


def _open(path: Path, option: str) -> sqlite3.Connection:
    uri = re.sub("^file://(?!/)", "file:////", path.absolute().as_uri())  # for a network share
    return sqlite3.connect(f"{uri}?{option}", uri=True, timeout=10)
