"""The reader for claude-mem's database. Its columns vary by version, so they go by name."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from memlog import jsonl
from memlog.agents import claude_code
from memlog.agents.claude_code.prompts import typed_text
from memlog.capture.redaction.redactor import Redactor
from memlog.events import (
    Body,
    Event,
    NoteImported,
    Place,
    PromptSubmitted,
    SessionEnded,
    SessionStarted,
    SummaryImported,
)
from memlog.exchange.importers import databases
from memlog.exchange.importers.claude_mem_wording import note_of, summary_of
from memlog.exchange.importers.databases import Fields, time_in
from memlog.jsonl import Tally

SOURCE = "claude-mem"
_NO_PROJECT = "unknown-project"
_OWN_PROJECT = "observer-sessions"  # where it recorded its own model calls


def usual_path() -> Path:
    """Its settings stay in the default folder even when they move the data."""
    default = Path("~/.claude-mem").expanduser()
    settings, name = jsonl.read_object(default / "settings.json"), "CLAUDE_MEM_DATA_DIR"
    folder = os.environ.get(name) or jsonl.text_in(settings.get("env", settings), name)
    return Path(os.path.expanduser(folder or default), "claude-mem.db")


def agent_of(platform: str) -> str:
    return claude_code.AGENT.name if platform in ("", "claude") else platform.removesuffix("-cli")


def repository_of(project: str) -> str:
    """It calls a worktree `repository/folder`."""
    return project.partition("/")[0] or project


def recognises(db: sqlite3.Connection) -> bool:
    return bool({"content_session_id", "claude_session_id"} & databases.columns(db, "sdk_sessions"))


def read(db: sqlite3.Connection, redactor: Redactor, tally: Tally) -> Iterator[Event]:
    """Each session's start comes before the rest of it."""
    sessions = _Sessions(db)

    def each(table: str, convert: Callable[[_Session, Fields], Event | None]) -> Iterator[Event]:
        for row in databases.rows(db, table):
            session = sessions.of(row)
            try:
                if session.project == _OWN_PROJECT:
                    tally.ignored += 1
                elif event := convert(session, row):
                    yield event
            except ValueError as error:
                tally.reject(f"row {row['id']} of claude-mem's {table}", error)

    def observation(session: _Session, row: Fields) -> Event:
        note = note_of(row, redactor)
        body = NoteImported(note=note, source=SOURCE, former_id=int(row["id"]))
        return session.event("observation", row, body)

    def summary(session: _Session, row: Fields) -> Event:
        body = SummaryImported(summary=summary_of(row, redactor), source=SOURCE)
        return session.event("summary", row, body)

    yield from each("sdk_sessions", _start)
    yield from each("user_prompts", _prompt)
    yield from each("sdk_sessions", _only_prompt)
    yield from each("observations", observation)
    yield from each("session_summaries", summary)
    yield from each("sdk_sessions", _end)


@dataclass
class _Session:
    id: str  # the agent's own, so that its transcript is the same session
    agent: str
    project: str
    prompted: bool = False
    last_at: int = 0

    def event(self, kind: str, row: Fields, body: Body, at: int | None = None) -> Event:
        """Row ids start at 1 in every database. With the session and the time, they are unique."""
        at = time_in(row, "created_at") if at is None else at
        self.last_at = max(self.last_at, at)
        return Event(
            key=f"{SOURCE}:{self.id}/{kind}-{row['id']}-{at}",
            at=at,
            agent=self.agent,
            session=self.id,
            place=Place(name=repository_of(self.project) or _NO_PROJECT),
            body=body,
        )


class _Sessions:
    """Tables name a session in three ways, and some rows have outlived theirs."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._named: dict[tuple[str, str], _Session] = {}
        for row in databases.rows(db, "sdk_sessions"):
            self._named |= dict.fromkeys(_names(row), _session_of(row))
        for row in databases.rows(db, "observations"):
            session = self.of(row)
            session.project = row["merged_into_project"] or session.project or row["project"]

    def of(self, row: Fields) -> _Session:
        names = _names(row)
        known = next(filter(None, map(self._named.get, names)), None)
        return known or self._named.setdefault(names[0], _session_of(row))


def _names(row: Fields) -> list[tuple[str, str]]:
    """The most exact first. The columns were renamed after version 8.2.5."""
    names = {
        "row": row["id"] if "started_at" in row else row["session_db_id"],
        "content": row["content_session_id"] or row["claude_session_id"],
        "memory": row["memory_session_id"] or row["sdk_session_id"],
    }
    return [(way, name) for way, name in names.items() if name] or [("project", row["project"])]


def _session_of(row: Fields) -> _Session:
    names = dict(_names(row))
    id_ = names.get("content") or names.get("memory") or f"{SOURCE}-{row['project'] or row['id']}"
    return _Session(id_, agent_of(row["platform_source"]), row["project"])


def _start(session: _Session, row: Fields) -> Event:
    return session.event("start", row, SessionStarted(), time_in(row, "started_at"))


def _prompt(session: _Session, row: Fields) -> Event | None:
    session.prompted = True
    if not (text := typed_text(row["prompt_text"])):
        return None
    return session.event("prompt", row, PromptSubmitted(text=text, via="import"))


def _only_prompt(session: _Session, row: Fields) -> Event | None:
    """Before there was a table of prompts, a session's row held one."""
    if session.prompted or not session.last_at or not (text := typed_text(row["user_prompt"])):
        return None
    body = PromptSubmitted(text=text, via="import")
    return session.event("request", row, body, time_in(row, "started_at"))


def _end(session: _Session, row: Fields) -> Event | None:
    """At its last activity, since `completed_at` may be the worker's shutdown, days later."""
    if row["status"] == "active" or not session.last_at:
        return None
    return session.event("end", row, SessionEnded(), session.last_at)
