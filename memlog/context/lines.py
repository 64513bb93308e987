"""What is told is made of lines, each of which knows the records that it rests on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from memlog.records.framing import framed
from memlog.text import estimate_tokens

# Past 10,000 UTF-16 units Claude Code shows the model only a preview. Text has no more of those
# than it has bytes, so this many tokens of four bytes always fit.
MAX_TOKENS = 2450


class Line(Struct, frozen=True, omit_defaults=True):
    text: str
    ids: tuple[int, ...] = ()
    files: tuple[str, ...] = ()  # that it offers
    briefs: int = 0  # the id of the piece of work whose briefing it opens


class Section(NamedTuple):
    heading: Line | str
    share: float  # of the budget, before any section gets more
    lines: Iterable[Line]  # the most important first


def as_text(lines: Sequence[Line]) -> str:
    return framed(*(line.text for line in lines)) if lines else ""


def fit(preface: str, sections: Sequence[Section], tokens: int) -> list[Line]:
    """Cut at whole lines, which are only computed as far as they are used. Empty if none fits."""
    left = tokens = min(tokens, MAX_TOKENS) - estimate_tokens(framed(preface))
    sources = [iter(section.lines) for section in sections]
    waiting = [next(source, None) for source in sources]
    taken: list[list[Line]] = [[] for _ in sections]
    shares = max(1, sum(s.share for s, line in zip(sections, waiting, strict=True) if line))
    for by_share in (True, False):
        for index, (heading, share, _) in enumerate(sections):
            allowance = tokens * share / shares if by_share else left
            while line := waiting[index]:
                lines = [line] if taken[index] else [_heading(heading), line]
                cost = sum(estimate_tokens(f"{each.text}\n") for each in lines)
                if cost > min(allowance, left):
                    break
                taken[index] += lines
                allowance, left = allowance - cost, left - cost
                waiting[index] = next(sources[index], None)
    body = [line for lines in taken for line in lines]
    return [Line(preface), *body] if body else []


def _heading(heading: Line | str) -> Line:
    line = Line(heading) if isinstance(heading, str) else heading
    return Line(f"\n## {line.text}", line.ids)
