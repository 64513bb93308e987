"""All that is derived from one session: its pieces of work, decisions, steps and summary."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from memlog import clock
from memlog.events import Summary, WorkWording
from memlog.projections.rules import pull_requests, same_step
from memlog.projections.rules.accounts import reports_a_change
from memlog.projections.rules.prose import sentences
from memlog.projections.rules.wording import listed, whole
from memlog.projections.rules.words import orders_a_change
from memlog.projections.summaries import decisions, leftovers
from memlog.projections.summaries.corrections import Correction, entry_for
from memlog.projections.summaries.describing import describe, merged_requests
from memlog.projections.summaries.material import Amendment, amendments_of, turns_of
from memlog.projections.summaries.pieces import Piece, pieces_of
from memlog.projections.summaries.steps import Step
from memlog.projections.summaries.work import Sequel, Work
from memlog.text import counted, one_line

_ITEMS = 8  # in each list that isn't one of the pieces
Rows = list[dict[str, Any]]


class Composed(NamedTuple):
    """The rows of each table."""

    session_summaries: Sequence[Mapping[str, Any]] = ()
    work: Sequence[Mapping[str, Any]] = ()
    decisions: Sequence[Mapping[str, Any]] = ()
    next_steps: Sequence[Mapping[str, Any]] = ()


class Written(NamedTuple):
    """A summary by a model or another tool."""

    source: Amendment
    summary: Summary


def compose(db: sqlite3.Connection, session: sqlite3.Row, correction: Correction) -> Composed:
    """Where a model or another tool has summarised it, the rules add only what came after."""
    session_id = session["sdk_session_id"]
    turns = turns_of(db, session_id)
    modelled = amendments_of(db, session_id, "summary")[-1:]
    imported = amendments_of(db, session_id, "imported summary")
    written = [Written(each, _summary_in(each)) for each in modelled or imported[-_ITEMS:]]
    if not (turns or written):
        return Composed()
    prompts = [turn for turn in turns if turn.number]
    common = {
        "session_id": session_id,
        **{column: session[column] for column in ("project", "project_id", "agent")},
        "one_off": len(prompts) == 1 and bool(prompts[0].scripted),
    }
    wordings = amendments_of(db, session_id, "work")
    described = [
        (piece, _reworded(piece, describe(piece, session["summary_id"], common), wordings))
        for piece in pieces_of(turns)
    ]
    if correction.at:
        main = _main([each for each in described if each[1].first_at <= correction.at])
        corrected = correction.of_works([work for _, work in described], main)
        described = list(zip((piece for piece, _ in described), corrected, strict=True))
    closed = amendments_of(db, session_id, "finished")
    sequels = [
        Sequel(w.id, w.branch, w.pull_requests, leftovers.evidence_in(piece, w, closed))
        for piece, w in described
    ]
    works = [work for _, work in described]
    decided = [row for piece, work in described for row in decisions.rows_for(piece, work)]
    answers = amendments_of(db, session_id, "replaced")
    decided += [row for work in works for row in decisions.retractions(work, answers)]
    since = written[-1].source.at if written else -1
    steps = leftovers.left_open(described, sequels, _written_steps(written, works, common), since)
    steps = _ticked(steps, amendments_of(db, session_id, "closed"))

    summary, outcome = _summary(described, decided, written)
    summary = replace(summary, next_steps=tuple(s.text for s in steps if s.state == "open"))
    summary = correction.of_summary(summary, works)
    facts = {
        "commits": tuple(commit for work in works for commit in work.commits),
        "pull_requests": merged_requests(each for work in works for each in work.pull_requests),
        "tickets": tuple(dict.fromkeys(key for work in works for key in work.tickets)),
    }
    earlier = [] if correction.at else _beyond(summary, map(_summary_in, imported))
    row = {
        "id": session["summary_id"],
        **common,
        "at": session["last_at"],
        "created_at": clock.to_iso(session["last_at"]),
        "author": "model" if modelled else "import" if written else "rules",
        "corrected": bool(correction.at),
        **asdict(summary),
        "outcome": "".join(summary.completed[-1:])
        if "completed" in correction.lists and written
        else outcome,
        **facts,
        "content": _as_text(summary, facts, works, earlier),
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


def _summary_in(amendment: Amendment) -> Summary:
    return msgspec.json.decode(amendment.content, type=Summary)


def _reworded(piece: Piece, work: Work, wordings: Sequence[Amendment]) -> Work:
    """A model's outcome holds until the work goes on without it."""
    within = [each for each in wordings if work.first_at <= each.at <= work.last_at]
    if not within:
        return work
    wording = msgspec.json.decode(within[-1].content, type=WorkWording)
    since = (t for t in piece.turns if t.at > within[-1].at or t.worked_at > within[-1].at)
    if any(turn.changed or turn.ships or turn.request.objects for turn in since):
        wording = replace(wording, outcome="", failures=())
    return replace(work, author="model", **{k: v for k, v in asdict(wording).items() if v})


def _written_steps(written: list[Written], works: list[Work], common: dict[str, Any]) -> list[Step]:
    if not written:
        return []
    source, summary = written[-1]
    work = next((work for work in reversed(works) if work.first_at <= source.at), None)
    return [
        Step(
            id=f"{source.seq}.{number}",
            text=one_line(text, 320),
            session_id=common["session_id"],
            project_id=common["project_id"],
            work_id=work.id if work else 0,
            branch=work.branch if work else "",
            at=source.at,
            source=source.source,
        )
        for number, text in enumerate(summary.next_steps, 1)
        if text
    ]


def _ticked(steps: list[Step], ticks: list[Amendment]) -> list[Step]:
    """A check that fails again after a tick is news. Any other step stays ticked."""
    for tick in ticks:
        (text,) = json.loads(tick.content)
        steps = [
            replace(step, state="ticked", ticked_at=tick.at)
            if same_step(text, step.text) and not (step.awaits and step.at > tick.at)
            else step
            for step in steps
        ]
    return steps


def _summary(
    described: Sequence[tuple[Piece, Work]], decided: Rows, written: list[Written]
) -> tuple[Summary, str]:
    """With the session's outcome in a line."""
    works = [work for _, work in described if work.title]
    texts = [each.summary for each in written]
    since = written[-1].source.at if written else -1
    later = [(piece, work) for piece, work in described if _went_on(piece, since)]
    main = _main(described)
    titles = (
        *(text.request for text in texts),
        _title(main, described) if main else "",
        "Untitled session",
    )
    # Pieces that a model has worded say all that its summary does, and leave none out.
    is_covered = any(work.author == "model" for work in works)
    told = works if is_covered else [work for _, work in later if work.title]
    completed = [item for text in texts for item in text.completed if not is_covered]
    outcome = _outcome(main, works) if main and (told or not completed) else "".join(completed[-1:])
    completed += [w.outcome if len(works) == 1 else entry_for(w) for w in told]
    learned = [work.why for _, work in later]
    learned += [
        row["said"]
        for row in decided
        if row["stated"] and row["at"] > since and not row["reversed"]
    ]
    summary = Summary(
        request=one_line(next(filter(None, titles)), 200),
        investigated=_distinct(*(text.investigated for text in texts), _investigated(later))[
            -_ITEMS:
        ],
        learned=_distinct(*(text.learned for text in texts), learned)[-2 * _ITEMS :],
        completed=_distinct(completed),
    )
    return summary, outcome


def _went_on(piece: Piece, since: int) -> bool:
    return any(turn.at > since or turn.worked_at > since for turn in piece.turns)


def _main(described: Sequence[tuple[Piece, Work]]) -> Work | None:
    """The first piece that changed code, or else the first, unless it is slight beside another."""
    titled = [(piece, work) for piece, work in described if work.title]
    coding = [each for each in titled if any(t.changes_code or t.ships for t in each[0].turns)]
    weights = [
        (
            min(piece.changed.total(), 30)
            + 5 * len((*w.commits, *w.pull_requests))
            + 2 * bool(w.outcome)
            + 2,
            w,
        )
        for piece, w in coding or titled
    ]
    most = max((weight for weight, _ in weights), default=0)
    return next((work for weight, work in weights if 3 * weight > most), None)


def _title(main: Work, described: Sequence[tuple[Piece, Work]]) -> str:
    """A remark that turned talk into work says less than the request that began the talk."""
    opening, first = described[0]
    is_named = orders_a_change(main.title) or main.commits or main.pull_requests
    is_talk = not opening.changed and opening.turns[0].request.is_telling
    return first.title if is_talk and not is_named else main.title


def _outcome(main: Work, works: list[Work]) -> str:
    others = [w for w in works if w.title != main.title and (w.files_changed or w.commits)]
    briefs = _distinct(map(_in_brief, others))
    also = f"Also: {listed(briefs, 240, '; ')}." if briefs else ""
    return " ".join(filter(None, (main.outcome, _extent(main), also)))


def _in_brief(work: Work) -> str:
    """A title that is a question or a remark doesn't say what was done."""
    subjects = [*(each.title for each in work.pull_requests), *(c.subject for c in work.commits)]
    reports = (each for each in sentences(work.outcome) if reports_a_change(each))
    told = work.title if orders_a_change(work.title) else whole(islice(reports, 1), 100)
    return next(filter(None, (*subjects, told)), "").rstrip(".")


def _extent(work: Work) -> str:
    """An outcome quotes a part of a change, so this tells of the whole."""
    files = f"{counted(len(work.files_changed), 'file')} changed" * (len(work.files_changed) > 1)
    check = ""
    if work.check and work.check.is_current and not (work.check.passed and "fail" in work.outcome):
        kind = work.check.kind.replace("types", "type check")
        check = f"{kind} {'passed' if work.check.passed else 'failed'}"
    return f"({said})" if (said := "; ".join(filter(None, (files, check)))) else ""


def _investigated(described: Sequence[tuple[Piece, Work]]) -> list[str]:
    research = [
        call.title
        for piece, _ in described
        for call in piece.calls
        if call.action in ("web", "delegate") and call.outcome == "ok"
    ][-3:]
    ranked = sorted((n, path) for _, work in described for n, path in enumerate(work.files_read))
    return [*_distinct(path for _, path in ranked)[: _ITEMS - len(research)], *research]


def _beyond(summary: Summary, imported: Iterable[Summary]) -> list[str]:
    """What another tool's summaries said and this one has no room for, so that search finds it."""

    def said(s: Summary) -> tuple[str, ...]:
        return (s.request, *s.investigated, *s.learned, *s.completed, *s.next_steps)

    held = set(said(summary))
    return [text for text in _distinct(*map(said, imported)) if text not in held]


def _as_text(summary: Summary, facts: dict[str, Any], works: list[Work], earlier: list[str]) -> str:
    changed = _distinct(*(work.files_changed for work in works))
    sections = {
        "Completed": summary.completed,
        "Learned": summary.learned,
        "Next steps": summary.next_steps,
        "Commits": [f"{each.hash} {each.subject}".lstrip() for each in facts["commits"]],
        "Pull requests": list(map(pull_requests.headline, facts["pull_requests"])),
        "Tickets": facts["tickets"],
        "Branches": _distinct(work.branch for work in works),
        "Changed": [listed(changed, 400)] if changed else (),
        "Investigated": summary.investigated,
        "Earlier": earlier,
    }
    return "\n".join(
        f"{heading}:\n" + "\n".join(f"- {item}" for item in items)
        for heading, items in sections.items()
        if items
    )


def _distinct(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items if item))
