"""What each session has been told: a file of JSON Lines for each, which a purge deletes."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from memlog import clock, jsonl
from memlog.home import Home
from memlog.projections import records
from memlog.projections.tables import sessions
from memlog.recall.context.lines import ToldLine, as_text
from memlog.text import estimate_tokens

_GONE = "- (This line drew on something that has been forgotten or removed since.)"


class _Stored(Struct, frozen=True):
    session: str
    moment: str
    at: int
    lines: Sequence[ToldLine]
    afresh: bool  # the agent no longer has what it was told before
    subagent: str = ""  # its id, if it went to one


class Told(Struct, frozen=True):
    moment: str
    at: int
    text: str
    tokens: int


class Totals(Struct):
    sessions: int = 0
    tokens: int = 0
    briefings: int = 0
    lessons: int = 0  # each time that one was told
    lesson_tokens: int = 0


def note(
    home: Home,
    session: str,
    moment: str,
    lines: Sequence[ToldLine],
    afresh: bool,
    subagent: str = "",
) -> None:
    if lines or afresh:
        entry = _Stored(session, moment, clock.now(), lines, afresh, subagent)
        path = _path(home, session)
        with suppress(OSError):  # a full disk costs the session a repetition at worst
            path.parent.mkdir(0o700, exist_ok=True)
            with path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode(entry))


def remembered(home: Home, session: str, subagent: str = "") -> list[ToldLine]:
    """What the agent, or one of its subagents, has been told since its last compaction."""
    lines: list[ToldLine] = []
    for entry in _entries(_path(home, session)):
        if entry.subagent == subagent and (subagent or entry.moment != "subagent"):
            lines = [*([] if entry.afresh else lines), *entry.lines]
    return lines


def of_session(home: Home, db: sqlite3.Connection, session: str) -> list[Told]:
    """Oldest first. A line is withheld once anything of the session behind it is forgotten."""
    entries = [entry for entry in _entries(_path(home, session)) if entry.lines]
    sources = records.records_by_id(db, {i for e in entries for line in e.lines for i in line.ids})
    tainted = records.hidden_sessions(db) - {""}
    intact = {id_ for id_, record in sources.items() if record.session_id not in tainted}
    return [
        Told(
            entry.moment,
            entry.at,
            as_text(
                [line if intact.issuperset(line.ids) else ToldLine(_GONE) for line in entry.lines]
            ),
            estimate_tokens(as_text(entry.lines)),
        )
        for entry in entries
        if sessions.by_id(db, session)
    ]


def totals(home: Home, db: sqlite3.Connection, project_id: str = "") -> Totals:
    found = Totals()
    for session in sessions.ids(db, project_id):
        entries = list(_entries(_path(home, session)))
        lessons = [line.text for entry in entries for line in entry.lines if line.lesson]
        found.sessions += bool(entries)
        found.tokens += sum(estimate_tokens(as_text(entry.lines)) for entry in entries)
        found.briefings += sum(entry.moment == "prompt" for entry in entries)
        found.lessons += len(lessons)
        found.lesson_tokens += sum(map(estimate_tokens, lessons))
    return found


def _entries(path: Path) -> Iterator[_Stored]:
    with suppress(OSError):
        for _, line in jsonl.lines(path):
            with suppress(ValueError):  # torn by a kill
                yield msgspec.json.decode(line, type=_Stored)


def _path(home: Home, session: str) -> Path:
    """By a digest, since a session's id may be any text."""
    return home.state / "told" / f"{hashlib.sha256(session.encode()).hexdigest()[:32]}.jsonl"
