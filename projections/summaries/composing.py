"""Making one session's summary from its rows. Every query is bounded, however long the session."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from memlog.events import SessionStarted, Summary
from memlog.log.store import EventLog
from memlog.projections.rules import read_request
from memlog.projections.summaries.material import (
    Amendment,
    Turn,
    amendments_of,
    closing_replies,
    commits_of,
    recent_calls,
)
from memlog.projections.summaries.steps import NextStep, Statement, listed, open_steps, plan_of
from memlog.text import one_line

_ITEMS = 8  # in each list
_LISTS = 3  # of next steps


class Composed(NamedTuple):
    summary: Summary
    steps: list[NextStep]
    finished: list[Statement]
    author: str
    corrected: bool
    one_off: bool
    earlier: tuple[str, ...]


def compose(db: sqlite3.Connection, log: EventLog, session: str) -> Composed | None:
    """None for a session in which nothing happened.

    Where a model or another tool has summarised it, the rules add only what came after.
    """
    sql = "SELECT content, scripted FROM user_prompts WHERE session_id = ? ORDER BY at, key LIMIT 5"
    prompts = db.execute(sql, (session,)).fetchall()
    turns, calls = closing_replies(db, session), recent_calls(db, session)
    modelled = amendments_of(db, session, "summary", limit=1)
    written = modelled or amendments_of(db, session, "imported summary", limit=_ITEMS)
    if not (prompts or turns or calls or written):
        return None
    texts = [msgspec.json.decode(amendment.content, type=Summary) for amendment in written]
    since = written[-1].at if written else -1
    new_turns, new_calls = [t for t in turns if t.at > since], [c for c in calls if c["at"] > since]

    planned, ticked = plan_of(db, session)
    finished = sorted({*ticked, *_statements(db, session, turns, calls)})
    named = _named_steps(new_turns, written, texts)
    closed = [text for a in amendments_of(db, session, "closed") for text in json.loads(a.content)]
    steps = open_steps([*planned, *named], finished, closed)

    requests = [*(text.request for text in texts), *(read_request(row[0]) for row in prompts)]
    fallbacks = [
        *(row[0] for row in prompts),
        *(c["title"] for c in calls),
        *(t.closing.outcome for t in turns),
    ]
    request = one_line(next(filter(None, requests + fallbacks), "Untitled session"), 200)
    if correction := _correction(db, log, session):  # which replaces all that was said until then
        request = json.loads(correction.content)
        texts = [text for text, each in zip(texts, written, strict=True) if each.at > correction.at]
        new_turns = [turn for turn in new_turns if turn.at > correction.at]
        new_calls = [call for call in new_calls if call["at"] > correction.at]
    summary = Summary(
        request=request,
        investigated=_last(*(text.investigated for text in texts), _investigated(new_calls)),
        learned=_last(*(text.learned for text in texts), _decisions(new_turns, new_calls)),
        completed=_last(*(text.completed for text in texts), _completed(new_turns, new_calls)),
        next_steps=tuple(step.text for step in steps),
    )
    author = "model" if modelled else "import" if written else "rules"
    one_off = len(prompts) == 1 and bool(prompts[0]["scripted"])
    earlier = () if correction else _imported_beyond(db, session, summary)
    return Composed(summary, steps, finished[-40:], author, bool(correction), one_off, earlier)


def _correction(db: sqlite3.Connection, log: EventLog, session: str) -> Amendment | None:
    starts = log.of_type(SessionStarted, session=session)
    made = (each for start in starts for each in amendments_of(db, start.key, "correction", 1))
    return max(made, default=None)


def _imported_beyond(db: sqlite3.Connection, session: str, summary: Summary) -> tuple[str, ...]:
    """What another tool's summaries said and this one has no room for, so that search finds it."""

    def said(s: Summary) -> tuple[str, ...]:
        return (s.request, *s.investigated, *s.learned, *s.completed, *s.next_steps)

    imported = amendments_of(db, session, "imported summary", limit=-1)
    texts = (text for a in imported for text in said(msgspec.json.decode(a.content, type=Summary)))
    held = {"", *said(summary)}
    return tuple(text for text in dict.fromkeys(texts) if text not in held)


def _named_steps(
    turns: list[Turn], written: list[Amendment], texts: list[Summary]
) -> list[NextStep]:
    """The agent's latest mentions first. Older ones stay too: a passing remark replaces no list."""
    naming = [turn for turn in reversed(turns) if turn.closing.next_steps][:_LISTS]
    steps = [step for t in naming for step in listed(t.id, t.key, t.at, t.closing.next_steps)]
    if written:
        steps += listed(written[-1].seq, written[-1].source, written[-1].at, texts[-1].next_steps)
    return steps


def _statements(
    db: sqlite3.Connection, session: str, turns: list[Turn], calls: list[sqlite3.Row]
) -> Iterable[Statement]:
    for turn in turns:
        yield from (Statement(turn.at, text) for text in turn.closing.finished)
    for call in calls:
        yield from (Statement(call["at"], commit.subject) for commit in commits_of(call))
    for kind in ("finished", "closed"):
        for amendment in amendments_of(db, session, kind):
            yield from (Statement(amendment.at, text) for text in json.loads(amendment.content))


def _investigated(calls: list[sqlite3.Row]) -> list[str]:
    reads = Counter(
        path
        for call in calls
        if call["files_read"] != "[]"
        for path in json.loads(call["files_read"])
    )
    research = [
        c["title"] for c in calls if c["action"] in ("web", "delegate") and c["outcome"] == "ok"
    ]
    return [*(path for path, _ in reads.most_common(_ITEMS - len(research[-3:]))), *research[-3:]]


def _decisions(turns: list[Turn], calls: list[sqlite3.Row]) -> list[str]:
    made = [(c["at"], c["title"]) for c in calls if c["type"] == "decision" and not c["reversed"]]
    made += [
        (turn.at, text) for turn in turns if not turn.reversed for text in turn.closing.decisions
    ]
    return [text for _, text in sorted(made, key=lambda decision: decision[0])]


def _completed(turns: list[Turn], calls: list[sqlite3.Row]) -> list[str]:
    """The outcomes of the turns that changed something, or of the last; commits; else the files."""
    edits = [call for call in calls if call["files_modified"] != "[]"]
    commits = [call for call in calls if commits_of(call)]
    working = {call["prompt_number"] for call in (*edits, *commits)}
    told = [turn for turn in turns if turn.number in working] or turns[-1:]
    done = [
        (turn.number, turn.at, turn.closing.outcome)
        for turn in told
        if not turn.closing.outcome.startswith(turn.closing.decisions)  # those are under `learned`
        and not turn.reversed
    ]
    done += [(call["prompt_number"], 0, call["title"]) for call in commits]
    changes = Counter(path for call in edits for path in json.loads(call["files_modified"]))
    files = ", ".join(path for path, _ in changes.most_common(6))
    more = f" and {len(changes) - 6} more" if len(changes) > 6 else ""
    outcomes = [text for *_, text in sorted(done, key=lambda item: item[:2]) if text]
    return outcomes or ([f"Changed {files}{more}"] if files else [])


def _last(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items if item))[-_ITEMS:]
