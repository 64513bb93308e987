"""A session's summary, made from its pieces of work."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from memlog.events import Summary
from memlog.projections.rules import pull_requests
from memlog.projections.rules.accounts import reports_a_change
from memlog.projections.rules.prose import sentences
from memlog.projections.rules.wording import listed, whole
from memlog.projections.rules.words import orders_a_change
from memlog.projections.summaries.corrections import entry_for
from memlog.projections.summaries.pieces import Piece
from memlog.projections.summaries.work import Work
from memlog.projections.summaries.written import Written
from memlog.text import counted, one_line

_ITEMS = 8  # in each list that isn't one of the pieces


def summarise(
    described: Sequence[tuple[Piece, Work]], decided: list[tuple[int, str]], written: Written
) -> tuple[Summary, str]:
    """With its outcome in a line. To one that is written, the rules add only what came after."""
    works = [work for _, work in described if work.title]
    texts = [summary for _, summary in written.summaries[-_ITEMS:]]
    later = [(piece, work) for piece, work in described if _went_on(piece, written.through)]
    main = main_piece(described)
    titles = [*(text.request for text in texts), _title(main, described) if main else ""]
    if written.wordings:  # which say all that the model's summary does, and leave no piece out
        completed, told = [], works
    else:
        completed = list(_distinct(*(text.completed for text in texts))[-_ITEMS:])
        told = [work for _, work in later if work.title]
    outcome = _outcome(main, works) if main and (told or not completed) else "".join(completed[-1:])
    completed += [work.outcome if len(works) == 1 else entry_for(work) for work in told]
    investigated = _distinct(*(text.investigated for text in texts), _investigated(later))
    learned = _distinct(
        *(text.learned for text in texts),
        (work.why for _, work in later),
        (text for at, text in decided if at > written.through),
    )
    summary = Summary(
        request=one_line(next(filter(None, titles), "Untitled session"), 200),
        investigated=investigated[-_ITEMS:],
        learned=learned[-2 * _ITEMS :],
        completed=_distinct(completed),
    )
    return summary, outcome


def main_piece(described: Sequence[tuple[Piece, Work]]) -> Work | None:
    """The first that changed code, or else the first, unless it is slight beside another."""
    titled = [(piece, work) for piece, work in described if work.title]
    coding = [each for each in titled if any(t.changes_code or t.ships for t in each[0].turns)]
    weights = [(_weight(piece, work), work) for piece, work in coding or titled]
    most = max((weight for weight, _ in weights), default=0)
    return next((work for weight, work in weights if 3 * weight > most), None)


def _weight(piece: Piece, work: Work) -> int:
    """In edits, of which a commit is worth five."""
    shipped = len(work.commits) + len(work.pull_requests)
    return min(piece.changed.total(), 30) + 5 * shipped + (4 if work.outcome else 2)


def _went_on(piece: Piece, since: int) -> bool:
    return any(turn.at > since or turn.worked_at > since for turn in piece.turns)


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


def beyond(summary: Summary, imported: Iterable[Summary]) -> list[str]:
    """What another tool's summaries said and this one has no room for, so that search finds it."""

    def said(s: Summary) -> tuple[str, ...]:
        return (s.request, *s.investigated, *s.learned, *s.completed, *s.next_steps)

    held = set(said(summary))
    return [text for text in _distinct(*map(said, imported)) if text not in held]


def as_text(summary: Summary, facts: dict[str, Any], works: list[Work], earlier: list[str]) -> str:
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
