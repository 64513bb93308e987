"""A session's rows as turns, from which all that is said about it is made."""

import sqlite3
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from memlog.events import Todo
from memlog.projections.rules import Closing, Commit, PullRequest, Request, read_prompt
from memlog.projections.rules.paths import is_scratch
from memlog.projections.rules.reading import HOUSEKEEPING, Details, Plan
from memlog.source_code import is_markdown

_CALLS = """id, key, at, prompt_number, branch, action, outcome, subagent, weight, type, author,
            corrected, reversed, title, narrative, verifies, passed, error, commits, pull_requests,
            details, todos"""
_DOCUMENT = Details._fields.index("document")
_NOTABLE = f"""(verifies != '' OR commits != '[]' OR pull_requests != '[]' OR todos NOTNULL
               OR type = 'decision' OR action IN ('web', 'delegate', 'plan', '')
               OR (action = 'run' AND details NOTNULL)
               OR (action = 'edit' AND json_extract(details, '$[{_DOCUMENT}]') NOTNULL))"""
# How much a look says that a file matters. A search only came across it.
_ATTENTION = "CASE WHEN action = 'search' THEN 1 WHEN subagent != '' THEN 4 ELSE 10 END"


class Call(NamedTuple):
    id: int
    key: str
    at: int
    prompt_number: int
    branch: str
    action: str
    outcome: str
    subagent: str
    weight: int
    type: str
    author: str
    corrected: int
    reversed: int
    title: str
    narrative: str
    verifies: str
    passed: int
    error: str
    commits: list[Commit]
    pull_requests: list[PullRequest]
    details: Details
    todos: list[Todo] | None


class Reply(NamedTuple):
    id: int
    key: str
    at: int
    branch: str
    reversed: bool
    size: int
    closing: Closing


class Amendment(NamedTuple):
    at: int
    source: str
    seq: int
    content: str


@dataclass
class Turn:
    """A prompt and all that followed it. Number 0 is what came before any."""

    number: int
    at: int
    last_at: int
    id: int = 0
    key: str = ""
    branch: str = ""
    opens: bool = True  # it wasn't given while the agent worked
    scripted: bool = False
    prompt: str = ""
    request: Request = field(default_factory=Request)
    calls: list[Call] = field(default_factory=list)  # those that say more than their files do
    changed: Counter[str] = field(default_factory=Counter)
    read: Counter[str] = field(default_factory=Counter)
    names: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)  # defined, by file
    edits: list[str] = field(default_factory=list)  # notes on changed definitions, tests aside
    changed_at: int = 0  # when it last changed code
    last_edit: tuple[int, str] = (0, "")  # its time and branch
    worked_at: int = 0  # of the agent's own last call, housekeeping aside
    closings: list[Reply] = field(default_factory=list)  # the replies that no more work followed
    remarks: list[Reply] = field(default_factory=list)  # the others that state a decision
    compaction: str = ""  # how the client summed up the session so far

    @property
    def closing(self) -> Closing:
        """Of the fullest closing reply: one to a late notification is mostly an afterthought."""
        fullest = max(self.closings, key=lambda reply: reply.size, default=None)
        return fullest.closing if fullest else Closing()

    @property
    def account(self) -> str:
        closing = self.closing
        wrote_it = any(call.details.document for call in self.calls) and not self.changes_code
        return (closing.report if self.changed and not wrote_it else "") or closing.outcome

    @property
    def commits(self) -> list[Commit]:
        return [commit for call in self.calls for commit in call.commits]

    @property
    def changes_code(self) -> bool:
        return not all(map(is_markdown, self.changed))

    @property
    def ships(self) -> bool:
        return any(call.commits or call.pull_requests or call.details.merged for call in self.calls)


def turns_of(db: sqlite3.Connection, session: str) -> list[Turn]:
    """SQLite sums up the routine calls, so a long session costs little more than its turns."""
    sql = """SELECT prompt_number, at, id, key, branch, given, scripted, content FROM user_prompts
             WHERE session_id = ?"""
    turns = {
        number: Turn(
            number, at, at, id_, key, branch, given == "turn", scripted, text, read_prompt(text)
        )
        for number, at, id_, key, branch, given, scripted, text in db.execute(sql, (session,))
    }
    _add_calls(db, session, turns)
    _add_replies(db, session, turns)
    return [turns[number] for number in sorted(turns)]


def amendments_of(db: sqlite3.Connection, session: str, kind: str) -> list[Amendment]:
    """Oldest first."""
    sql = "SELECT at, source, seq, content FROM amendments WHERE target = ? AND kind = ?"
    return sorted(map(Amendment._make, db.execute(sql, (session, kind))))


def _turn(turns: dict[int, Turn], number: int, at: int) -> Turn:
    """Which lasts at least until `at`."""
    turn = turns.get(number) or turns.setdefault(number, Turn(number, at, at))
    turn.at, turn.last_at = min(turn.at, at), max(turn.last_at, at)
    return turn


def _add_calls(db: sqlite3.Connection, session: str, turns: dict[int, Turn]) -> None:
    sql = f"""SELECT prompt_number, min(at), max(at),
                     max(at * (subagent = '' AND action != '' AND weight > {HOUSEKEEPING}))
              FROM observations WHERE session_id = ? GROUP BY 1"""
    for number, first_at, last_at, worked_at in db.execute(sql, (session,)):
        _turn(turns, number, first_at)
        _turn(turns, number, last_at).worked_at = worked_at
    sql = f"""SELECT prompt_number, path, modified, count(*), sum({_ATTENTION}), max(at), branch
              FROM observations JOIN observed_files USING (id) WHERE session_id = ?
              GROUP BY 1, 2, 3, branch ORDER BY min(at), 2"""
    for number, path, modified, count, attention, at, branch in db.execute(sql, (session,)):
        turn = turns[number]
        if is_scratch(path):
            continue
        if modified:
            turn.changed[path] += count
            turn.last_edit = max(turn.last_edit, (at, branch))
            turn.changed_at = turn.changed_at if is_markdown(path) else max(turn.changed_at, at)
        else:
            turn.read[path] += attention
    last_commits: list[Commit] = []
    sql = f"SELECT {_CALLS} FROM observations WHERE session_id = ? AND {_NOTABLE} ORDER BY at, key"
    for *plain, commits, requests, details, todos in db.execute(sql, (session,)):
        decoded = _decoded(f"[{commits},{requests},{details or '[]'},{todos or 'null'}]")
        call = Call._make((*plain, *decoded))
        if call.corrected:  # nothing quotes what the user has put right
            plan = call.details.plan and Plan(call.title)
            call = call._replace(details=call.details._replace(plan=plan))
        if call.commits:
            if call.commits[0].amends and last_commits:
                amended = last_commits.pop()
                call.commits[0] = replace(
                    call.commits[0], body=call.commits[0].body or amended.body
                )
            last_commits = call.commits
        turns[call.prompt_number].calls.append(call)
    sql = """SELECT prompt_number, details, title,
                    action = 'edit' AND type_alone != 'change' AND files_modified NOT LIKE '%test%'
             FROM observations
             WHERE session_id = ? AND details NOTNULL ORDER BY at, key"""
    for number, details, title, defines in db.execute(sql, (session,)):
        turns[number].names += _details(details).names
        turns[number].edits += [title] * defines


def _add_replies(db: sqlite3.Connection, session: str, turns: dict[int, Turn]) -> None:
    sql = """SELECT prompt_number, type, ended_turn,
                    CASE type WHEN 'compaction' THEN content ELSE closing END,
                    id, key, at, branch, reversed, length(content)
             FROM replies WHERE session_id = ? ORDER BY at, key"""
    for number, type_, ended_turn, text, *columns in db.execute(sql, (session,)):
        turn = _turn(turns, number, at := columns[2])
        if type_ == "compaction":
            turn.compaction = text
        elif (closes := ended_turn or at > turn.worked_at) or type_ == "decision":
            reply = Reply._make((*columns, _closing(text)))
            is_closing = closes and not reply.closing.in_passing
            (turn.closings if is_closing else turn.remarks).append(reply)


_decoded = msgspec.json.Decoder(
    tuple[list[Commit], list[PullRequest], Details, list[Todo] | None]
).decode
_details = msgspec.json.Decoder(Details).decode
_closing = msgspec.json.Decoder(Closing).decode
