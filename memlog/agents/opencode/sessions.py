"""Earlier sessions, from OpenCode's database. Its tables of credentials are never read.

Version 2 copies version 1's tables into its own, without the ids of their parts, and keeps them.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from memlog import clock, database, jsonl
from memlog.agents import reader
from memlog.agents.branches import Branches
from memlog.agents.folders import place_of
from memlog.agents.opencode import parts
from memlog.agents.opencode.files import NAME
from memlog.agents.reader import Cursor
from memlog.events import Body, Event, PromptSubmitted, SessionDelegated
from memlog.jsonl import Json, Tally, object_in, text_in
from memlog.text import vocabulary

_BOOKKEEPING = vocabulary(
    """text tool reasoning file agent subtask step-start step-finish snapshot patch retry compaction
    idle shell synthetic system skill agent-switched model-switched location-switched"""
)
_SESSIONS = """
SELECT s.id, coalesce(parent_id, ''), directory, coalesce(worktree, ''), coalesce(title, ''),
    version, s.time_created, s.time_updated
FROM {} s LEFT JOIN project p ON p.id = project_id"""
# A fork copies earlier messages under new ids, but with their times.
_PARTS = """
SELECT m.id, m.time_created, cast(m.data AS BLOB), p.id, p.time_created, cast(p.data AS BLOB)
FROM message m JOIN part p ON p.message_id = m.id
WHERE m.session_id = ? AND m.time_created >= ? ORDER BY m.time_created, m.id, p.id"""
_MESSAGES = """
SELECT id, time_created, type, cast(data AS BLOB) FROM session_message
WHERE session_id = ? AND time_created >= ? ORDER BY seq"""


class _Session(NamedTuple):
    id: str
    parent: str
    folder: str
    main_folder: str
    title: str
    version: str
    began: int  # in milliseconds
    updated: int


class _Message(NamedTuple):
    id: str
    sent: int
    is_prompt: bool
    parts: list[Json]


def recognises(path: Path) -> bool:
    """As an immutable file, which leaves nothing beside another program's database."""
    with suppress(sqlite3.Error), closing(_open(path, "immutable=1")) as db:
        tables = _tables(db)
        is_known = "session_v2" in tables or tables >= {"session", "message", "part"}
        return is_known or path.name == "opencode.db"  # all may still be in the WAL
    return False


def read_sessions(path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    with closing(_open(path, "mode=ro")) as db:
        tables = _tables(db)
        # With neither, the query says what is missing.
        listed = sorted(tables & {"session", "session_v2"}) or ["session_v2"]
        rows = (row for table in listed for row in db.execute(_SESSIONS.format(table)))
        sessions = {session.id: session for session in map(_Session._make, rows)}
        for session in sorted(sessions.values(), key=lambda session: session.began):
            cursor.version = session.version
            if session.updated * 1000 >= cursor.since:
                messages = list(_messages(db, tables, session, f"{path}, {session.id}", tally))
                yield from _events(session, _root(session, sessions), messages, tally)


def _root(session: _Session, sessions: dict[str, _Session]) -> _Session:
    """The one that a person started, which for a subagent is further up, if it is still there."""
    for _ in sessions:
        if session.parent not in sessions:
            break
        session = sessions[session.parent]
    return session


def _messages(
    db: sqlite3.Connection, tables: set[str], session: _Session, where: str, tally: Tally
) -> Iterator[_Message]:
    wanted, older = (session.id, session.began), set()
    rows = db.execute(_PARTS, wanted) if "part" in tables else ()
    for (message_id, sent, data), its_rows in groupby(rows, key=lambda row: row[:3]):
        older.add(message_id)
        try:
            message = jsonl.parse_object(data)
            found = [jsonl.parse_object(row[5]) | {"id": row[3], "at": row[4]} for row in its_rows]
        except ValueError as error:
            tally.reject(where, error)
            continue
        if message.get("summary") is not True:
            yield _Message(message_id, sent, message.get("role") == "user", found)
    rows = db.execute(_MESSAGES, wanted) if "session_v2" in tables else ()
    for message_id, sent, kind, data in (row for row in rows if row[0] not in older):
        try:
            message = jsonl.parse_object(data) | {"id": message_id}
        except ValueError as error:
            tally.reject(where, error)
            continue
        if kind == "user":
            yield _Message(message_id, sent, True, [message | {"type": "text"}])
        elif kind != "assistant":
            tally.skip("OpenCode", kind, is_known=kind in _BOOKKEEPING)
        elif "completed" in object_in(message, "time"):
            yield _Message(message_id, sent, False, parts.parts_of(message))


def _events(
    session: _Session, root: _Session, messages: list[_Message], tally: Tally
) -> Iterator[Event]:
    def event(own_id: str, milliseconds: int, body: Body) -> Event:
        key, at = f"{NAME}:{own_id}", clock.checked(milliseconds * 1000)
        return Event(key=key, at=at, agent=NAME, session=root.id, place=place, body=body)

    place = place_of(root.folder, main_folder=root.main_folder.rstrip("/"))
    subagent = session.id if session.parent else ""
    events, branches = [], Branches()
    for message in messages:
        try:
            if message.is_prompt and not subagent and (text := parts.typed_text(message.parts)):
                prompt = PromptSubmitted(text=text, via="transcript")
                events.append(event(message.id, message.sent, prompt))
            for part in () if message.is_prompt else message.parts:
                kind = text_in(part, "type")
                is_unfinished = kind == "text" and "time" in part and "end" not in part["time"]
                if is_unfinished or not (body := parts.body_of(part, root.folder, subagent)):
                    tally.skip("OpenCode", kind, is_known=kind in _BOOKKEEPING)
                    continue
                at = _finished_at(part) or part.get("at") or message.sent
                events.append(event(part["id"], at, body))
                events += parts.refusal(events[-1], part)
        except (ValueError, TypeError) as error:
            tally.reject(f"OpenCode's session {session.id}", error)
    for happened in events:
        yield happened
        yield from branches.from_reflog(happened)
    if events and root.parent:
        yield reader.of_session(events[0], "delegated", SessionDelegated(root.parent))
    elif events and not (subagent or any(map(_has_private_text, messages))):
        yield from reader.naming(events[-1], parts.own_title(session.title))


def _has_private_text(message: _Message) -> bool:
    return message.is_prompt and bool(reader.PRIVATE_TAG.search(ascii(message.parts).encode()))


def _finished_at(part: Json) -> int:
    match part:
        case {"state": {"time": {"end": int(end)}}} | {"time": {"end": int(end)}}:
            return end
    return 0


def _tables(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master")}


def _open(path: Path, option: str) -> sqlite3.Connection:
    return sqlite3.connect(database.uri_of(path, option), uri=True, timeout=10)
