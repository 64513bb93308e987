"""`decisions`: what was chosen, and whether a later choice has replaced it."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from memlog import clock
from memlog.database import IN_LIST, as_list
from memlog.projections.rules.choice_parts import agrees, is_on_the_same_subject, parts_of, rejects
from memlog.projections.rules.choices import overturns
from memlog.projections.rules.options import picked
from memlog.projections.rules.reading import Choice
from memlog.projections.rules.words import topics
from memlog.projections.summaries.material import Amendment, Call, Reply, Turn
from memlog.projections.summaries.pieces import Piece
from memlog.projections.summaries.rows import select
from memlog.projections.summaries.steps import TRUNKS
from memlog.projections.summaries.work import Work

Row = Mapping[str, Any]
_ORDER = "at, source, position"


class Decision(Struct, frozen=True):
    id: int  # of the record that states it, which may state others too
    source: str  # that record's key
    session_id: str
    work_id: int
    branch: str
    at: int
    text: str  # one line that stands on its own
    said: str  # the same without what was added from other records
    subject: str  # this and the next two are empty where the words don't tell
    choice: str
    reason: str
    replaced: bool


def standing(
    db: sqlite3.Connection,
    project_id: str,
    branch: str | None = None,
    *,
    since: int = 0,
    before: int = clock.LATEST,
    limit: int = 20,
) -> list[Decision]:
    """The latest first, and those of a person's sessions before those of scripted runs."""
    rest = """decisions WHERE project_id = ?1 AND (?2 ISNULL OR branch IN (?2, '')) AND at >= ?3
              AND at < ?4 AND counts AND NOT (replaced OR repeated)
              ORDER BY one_off, at DESC, source, position LIMIT ?5"""
    return select(db, Decision, rest, project_id, branch, since, before, limit)


def of_work(db: sqlite3.Connection, work_ids: Iterable[int]) -> list[Decision]:
    rest = f"decisions WHERE work_id {IN_LIST} AND counts ORDER BY {_ORDER}"
    return select(db, Decision, rest, as_list(work_ids))


def of_session(db: sqlite3.Connection, session_id: str) -> list[Decision]:
    rest = f"decisions WHERE session_id = ? AND counts ORDER BY {_ORDER}"
    return select(db, Decision, rest, session_id)


def rows_for(piece: Piece, work: Work) -> Iterator[dict[str, Any]]:
    """With the reports of work that are decisions only if they overturn one."""
    is_drafting = any(turn.request.wants_draft for turn in piece.turns)
    options: Sequence[str] = ()
    holding = {turn.number for turn in piece.unchallenged}
    for turn in piece.turns:
        if turn.request.plan and turn.number not in holding:
            continue
        is_built_on = turn.changes_code and turn.number in holding
        for source, made, reported in _sources(turn, options, is_drafting, is_built_on):
            overturning = [parts_of(text) for text in reported if overturns(text)]
            for position, choice in enumerate(dict.fromkeys([*made, *overturning])):
                is_stated = choice in made
                yield _row(work, choice, source.id, source.key, source.at) | {
                    "text": choice.text
                    if isinstance(source, Call)
                    else _with_a_subject(choice, work),
                    "position": position,
                    "stated": is_stated,
                    "reversed": is_stated and not isinstance(source, Turn) and source.reversed,
                }
        is_spent = turn.changed or picked(options, turn.prompt, "")
        options = turn.closing.options or (() if is_spent else options)


def retractions(work: Work, answers: Iterable[Amendment]) -> Iterator[dict[str, Any]]:
    """For the decisions that a model found replaced in this piece of work."""
    for answer in answers:
        if work.first_at <= answer.at <= work.last_at:
            for position, text in enumerate(json.loads(answer.content)):
                row = _row(work, Choice(text), answer.seq, answer.source, answer.at)
                yield row | {"position": position, "stated": False, "reversed": True}


def settle(db: sqlite3.Connection, project_id: str) -> list[int]:
    """Work out afresh which are replaced. Returns the ids of those whose standing has changed."""
    rows = db.execute(
        f"SELECT * FROM decisions WHERE project_id = ? ORDER BY {_ORDER}", (project_id,)
    ).fetchall()
    changed = [
        (*now, row["id"], row["position"])
        for row, now in zip(rows, _standings(rows), strict=True)
        if now != (row["counts"], row["replaced"], row["repeated"])
    ]
    sql = (
        "UPDATE decisions SET counts = ?, replaced = ?, repeated = ? WHERE (id, position) = (?, ?)"
    )
    db.executemany(sql, changed)
    return [id_ for *_, id_, _ in changed]


def in_force(rows: Iterable[Row]) -> list[tuple[int, str]]:
    """The time and the words of those that stand at the end of their session."""
    ordered = sorted(rows, key=lambda row: (row["at"], row["source"], row["position"]))
    judged = zip(ordered, _standings(ordered), strict=True)
    return [(row["at"], row["said"]) for row, now in judged if now == (True, False, False)]


def _standings(rows: Sequence[Row]) -> list[tuple[bool, bool, bool]]:
    """Whether each counts as a decision, is replaced, and is repeated by a later one."""
    made = [Choice(r["said"], r["subject"], r["choice"], r["rejected"], r["reason"]) for r in rows]
    counts, replaced, repeated = set[int](), set[int](), set[int]()
    by_word: dict[str, set[int]] = defaultdict(set)  # of their subject and their choice
    for later, (row, choice) in enumerate(zip(rows, made, strict=True)):
        if row["reversed"] and not row["stated"]:
            replaced |= {n for n in counts if made[n].text == choice.text}
            continue
        words = topics(choice.subject) | topics(choice.chosen)
        near = set().union(*(by_word[word] for word in words | topics(choice.rejected)))
        # A program's run replaces nothing that a person decided, nor a record itself.
        rivals = {
            n: made[n]
            for n in near - replaced - repeated
            if rows[n]["id"] != row["id"] and rows[n]["one_off"] >= row["one_off"]
            if row["stated"]
            or row["branch"] in (*TRUNKS, rows[n]["branch"])  # or it may be a spike
        }
        overturned = _overturned(choice, row, rivals)
        replaced |= overturned
        if not (row["stated"] or overturned):
            continue
        counts.add(later)
        for n, rival in rivals.items():
            if rival.text == choice.text or is_on_the_same_subject(choice, rival):
                (repeated if agrees(choice, rival) else replaced).add(n)
        for word in words:
            by_word[word].add(later)
    return [
        (n in counts, n in replaced or bool(row["reversed"]), n in repeated)
        for n, row in enumerate(rows)
    ]


def _with_a_subject(choice: Choice, work: Work) -> str:
    """One that names none is about the work in which it was made."""
    is_apt = 0 < len(work.title) <= 80 and work.title[0] != "/" and work.title not in choice.text
    is_clear = choice.subject or (choice.rejected and choice == parts_of(choice.text))
    if is_clear or not is_apt:
        return choice.text
    return f"{choice.text} (For “{work.title}”)"


def _row(work: Work, choice: Choice, id_: int, source: str, at: int) -> dict[str, Any]:
    return {
        "id": id_,
        "source": source,
        "at": at,
        "session_id": work.session_id,
        "project_id": work.project_id,
        "one_off": work.one_off,
        "work_id": work.id,
        "branch": work.branch,
        "setting": work.title,
        "text": choice.text,
        "said": choice.text,
        "subject": choice.subject,
        "choice": choice.chosen,
        "rejected": choice.rejected,
        "reason": choice.reason,
    }


def _overturned(choice: Choice, row: Row, rivals: dict[int, Choice]) -> set[int]:
    """ "Switched from Redis to Postgres" names no subject, but the work that it is part of may."""
    found = {n for n, rival in rivals.items() if rejects(choice, rival, is_stated=row["stated"])}
    meant = {
        n for n in found if topics(rivals[n].subject) & topics(f"{row['setting']} {choice.text}")
    }
    return meant or found


def _sources(
    turn: Turn, options: Sequence[str], is_drafting: bool, is_built_on: bool
) -> Iterator[tuple[Turn | Reply | Call, list[Choice], Iterable[str]]]:
    """Each record with the decisions that it states, and what it reports to be done.

    A wish or a reason is a decision only if it `is_built_on`: code changed, and was left so.
    """
    taken = picked(options, turn.prompt, turn.account if turn.changed else "")
    asked = turn.request.decisions + (turn.request.wishes if is_built_on else ())
    yield turn, [taken] if taken else list(map(parts_of, asked)), ()
    for call in turn.calls:
        yield call, _decided_in(call), [commit.subject for commit in call.commits]
    if is_drafting and not turn.changes_code:
        return
    for reply in (*turn.remarks, *turn.closings):
        said = reply.closing.decisions + (reply.closing.reasoned if is_built_on else ())
        if any(call.details.choices for call in turn.calls):  # it only repeats the answers
            said = ()
        elif reply.at < turn.worked_at:  # on the way, it often says what it will try next
            said = tuple(text for text in said if not text.startswith(("I'll", "I will", "Let")))
        yield (
            reply,
            list(map(parts_of, said)),
            reply.closing.overturns if turn.changed else (),
        )


def _decided_in(call: Call) -> list[Choice]:
    if call.type != "decision":
        return []
    if call.author != "rules" or call.corrected:
        choice = parts_of(call.title)
        return [choice._replace(reason=choice.reason or call.narrative * (not call.corrected))]
    plan = call.details.plan
    return [*call.details.choices, *map(parts_of, plan.decisions if plan else ())]
