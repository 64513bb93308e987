"""Fitting sections of entries into a number of tokens, cut at whole entries."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memlog.text import estimate_tokens

# Past 10,000 UTF-16 units Claude Code shows the model only a preview. Text has no more of those
# than it has bytes, so this many tokens of four bytes always fit.
MAX_TOKENS = 2450


class Section(NamedTuple):
    heading: str
    share: float  # of the budget, before any section gets more
    entries: Iterable[str]  # the most important first


def fit(sections: Sequence[Section], tokens: int) -> list[str]:
    """The text of each section that got room. Entries are only computed as far as they are used."""
    left = tokens
    sources = [iter(section.entries) for section in sections]
    waiting = [next(source, None) for source in sources]
    taken: list[list[str]] = [[] for _ in sections]
    for by_share in (True, False):
        for index, section in enumerate(sections):
            allowance = tokens * section.share if by_share else left
            while (entry := waiting[index]) is not None:
                lines = [entry] if taken[index] else [f"\n## {section.heading}", entry]
                cost = estimate_tokens("\n".join(lines) + "\n")
                if cost > min(allowance, left):
                    break
                taken[index] += lines
                allowance, left = allowance - cost, left - cost
                waiting[index] = next(sources[index], None)
    return ["\n".join(lines) for lines in taken if lines]
