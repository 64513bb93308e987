"""All that is derived from one session: its pieces of work, decisions, steps and summary."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from memlog import clock
from memlog.projections.rules import same_step
from memlog.projections.summaries import decisions, leftovers
from memlog.projections.summaries.checking import CHECKS
from memlog.projections.summaries.corrections import Correction
from memlog.projections.summaries.describing import describe, merged_requests
from memlog.projections.summaries.evidence import evidence_in
from memlog.projections.summaries.material import Amendment, amendments_of, turns_of
from memlog.projections.summaries.pieces import pieces_of
from memlog.projections.summaries.steps import Step
from memlog.projections.summaries.summarising import as_text, beyond, main_piece, summarise
from memlog.projections.summaries.work import Sequel
from memlog.projections.summaries.written import written_about


class Composed(NamedTuple):
    """The rows of each table."""

    session_summaries: Sequence[Mapping[str, Any]] = ()
    work: Sequence[Mapping[str, Any]] = ()
    decisions: Sequence[Mapping[str, Any]] = ()
    next_steps: Sequence[Mapping[str, Any]] = ()


def compose(db: sqlite3.Connection, session: sqlite3.Row, correction: Correction) -> Composed:
    session_id = session["sdk_session_id"]
    turns, written = turns_of(db, session_id), written_about(db, session_id)
    if not (turns or written.summaries):
        return Composed()
    prompts = [turn for turn in turns if turn.number]
    common = {
        "session_id": session_id,
        **{column: session[column] for column in ("project", "project_id", "agent")},
        "one_off": len(prompts) == 1 and bool(prompts[0].scripted),
    }
    described = written.reworded(
        [(piece, describe(piece, session["summary_id"], common)) for piece in pieces_of(turns)]
    )
    if correction.at:
        main = main_piece([each for each in described if each[1].first_at <= correction.at])
        corrected = correction.of_works([work for _, work in described], main)
        described = list(zip((piece for piece, _ in described), corrected, strict=True))
    closed = amendments_of(db, session_id, "finished")
    sequels = [
        Sequel(w.id, w.branch, w.pull_requests, evidence_in(piece, w, closed))
        for piece, w in described
    ]
    works = [work for _, work in described]
    decided = [row for piece, work in described for row in decisions.rows_for(piece, work)]
    answers = amendments_of(db, session_id, "replaced")
    decided += [row for work in works for row in decisions.retractions(work, answers)]
    steps = leftovers.left_open(
        described, sequels, written.steps(described, common), written.through
    )
    steps = _ticked(steps, amendments_of(db, session_id, "closed"))

    summary, outcome = summarise(described, decisions.in_force(decided), written)
    summary = replace(summary, next_steps=tuple(s.text for s in steps if s.state == "open"))
    summary = correction.of_summary(summary, works)
    if written.summaries and "completed" in correction.lists:
        outcome = "".join(summary.completed[-1:])
    facts = {
        "commits": tuple(commit for work in works for commit in work.commits),
        "pull_requests": merged_requests(each for work in works for each in work.pull_requests),
        "tickets": tuple(dict.fromkeys(key for work in works for key in work.tickets)),
    }
    earlier = [] if correction.at else beyond(summary, written.imported)
    row = {
        "id": session["summary_id"],
        **common,
        "at": session["last_at"],
        "created_at": clock.to_iso(session["last_at"]),
        "author": written.author,
        "corrected": bool(correction.at),
        **asdict(summary),
        "outcome": outcome,
        **facts,
        "content": as_text(summary, facts, works, earlier),
    }
    left_at = max((step.at for step in steps), default=0)
    return Composed(
        session_summaries=[row],
        work=[
            asdict(w) | {"evidence": s.evidence}
            for w, s in zip(works, sequels, strict=True)
            if w.title
        ],
        decisions=decided,
        next_steps=[
            asdict(step) | {"one_off": common["one_off"], "left_at": left_at, "position": position}
            for position, step in enumerate(steps)
        ],
    )


def _ticked(steps: list[Step], ticks: list[Amendment]) -> list[Step]:
    """A check that fails again after a tick is news. Any other step stays ticked."""
    for tick in ticks:
        (text,) = json.loads(tick.content)
        steps = [
            replace(step, state="ticked", ticked_at=tick.at)
            if same_step(text, step.text) and not (step.awaits in CHECKS and step.at > tick.at)
            else step
            for step in steps
        ]
    return steps
