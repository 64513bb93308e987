"""What is told is made of lines, each of which knows the records that it rests on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from memlog.events.lessons import LessonKey
from memlog.recall.records.framing import framed
from memlog.text import estimate_tokens

# Past 10,000 UTF-16 units Claude Code shows the model only a preview. Text has no more of those
# than it has bytes, so this many tokens of four bytes always fit.
MAX_TOKENS = 2450
LONGEST_MEMORY = 400  # characters of a value that are told


class ToldLine(Struct, frozen=True, omit_defaults=True):
    text: str
    ids: tuple[int, ...] = ()
    topic: str = ""  # no two lines with one topic are told to a session
    lesson: LessonKey | None = None
    until_merged: bool = False  # the merge of some branch would make it untrue


class Section(NamedTuple):
    heading: ToldLine | str
    share: float  # of the budget, before any section gets more
    lines: Iterable[ToldLine]  # the most important first
    rest: str = ""  # what to say of the lines that don't fit, if they must not go unmentioned


def as_text(lines: Sequence[ToldLine]) -> str:
    return framed(*(line.text for line in lines)) if lines else ""


def fit(preface: str, sections: Sequence[Section], tokens: int) -> list[ToldLine]:
    """Cut at whole lines, which are only computed as far as they are used. Empty if none fits."""
    left = tokens = min(tokens, MAX_TOKENS) - estimate_tokens(framed(preface))
    left -= estimate_tokens(
        "".join(f"- 1000 more {s.rest}.\n" for s in sections if s.rest and s.lines)
    )
    sources = [iter(section.lines) for section in sections]
    waiting = [next(source, None) for source in sources]
    taken: list[list[ToldLine]] = [[] for _ in sections]
    shares = max(1, sum(s.share for s, line in zip(sections, waiting, strict=True) if line))
    for by_share in (True, False):
        for index, (heading, share, *_) in enumerate(sections):
            allowance = tokens * share / shares if by_share else left
            while line := waiting[index]:
                lines = [line] if taken[index] else [_heading(heading), line]
                cost = sum(estimate_tokens(f"{each.text}\n") for each in lines)
                if cost > min(allowance, left):
                    break
                taken[index] += lines
                allowance, left = allowance - cost, left - cost
                waiting[index] = next(sources[index], None)
    for section, lines, source, line in zip(sections, taken, sources, waiting, strict=True):
        if section.rest and lines and line:
            lines.append(ToldLine(f"- {1 + len(list(source))} more {section.rest}."))
    body = [line for lines in taken for line in lines]
    return [ToldLine(preface), *body] if body else []


def _heading(heading: ToldLine | str) -> ToldLine:
    line = ToldLine(heading) if isinstance(heading, str) else heading
    return ToldLine(f"\n## {line.text}", line.ids)
