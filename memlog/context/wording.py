"""A piece of work in a few lines. They read the same at every moment, so none is told twice."""

from collections.abc import Iterable, Iterator

from memlog import clock
from memlog.context.lines import Line
from memlog.projections.rules.prose import sentences
from memlog.projections.rules.wording import whole
from memlog.projections.summaries.decisions import Decision
from memlog.projections.summaries.work import Work
from memlog.records.framing import inert

_CHARACTERS = 220


def title_of(piece: Work, about: str) -> Line:
    return Line(f"- #{piece.id} ({about}) {inert(piece.title)}", (piece.id,))


def origin_of(piece: Work, branch: str) -> str:
    return f"{clock.age(piece.last_at)}, {inert(piece.agent, 30)}{elsewhere(piece.branch, branch)}"


def elsewhere(there: str, here: str) -> str:
    return f", on {inert(there, 60)}" if here and there not in ("", here) else ""


def account_of(piece: Work, made: Iterable[Decision]) -> Iterator[Line]:
    """How it ended, and why. Of its decisions, a replaced one must not pass for how things are."""
    gone = [decision for decision in made if decision.replaced]
    for decision in gone:
        yield Line(f"  No longer holds: {inert(decision.said, _CHARACTERS)}", (decision.id,))
    failing = piece.check.text if piece.check and not piece.check.passed else ""
    for label, text in {"": piece.outcome, "Last check: ": failing, "Why: ": piece.why}.items():
        still_true = [s for s in sentences(text) if not any(_overlap(s, d.said) for d in gone)]
        if told := whole(still_true, _CHARACTERS):
            yield Line(f"  {label}{told}", (piece.id,))


def files_of(piece: Work, paths: list[str]) -> Iterator[Line]:
    if paths:
        yield Line(f"  Files: {', '.join(map(inert, paths))}", (piece.id,), tuple(paths))


def _overlap(one: str, other: str) -> bool:
    return one.rstrip(".") in other or other.rstrip(".") in one
