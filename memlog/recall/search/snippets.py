"""The line of a record that best shows why it was found."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from memlog.recall.search.terms import Term
from memlog.text import one_line, printable
from memlog.words import ANALYZER, UNSPACED, fold, indexed

Span = tuple[int, int]

_WIDTH = 160
_LEAD = 40  # characters shown before the first match
_A_WORD = 10
_ENOUGH = 3  # terms in one line
_MAX_MATCHES = 40  # of a long text, the first so many are compared
_WORD = re.compile(f"[{UNSPACED}]|(?:[^\\W_{UNSPACED}]|[\u0300-\u036f])+")


class Snippet(NamedTuple):
    text: str
    highlights: list[Span]


class _Match(NamedTuple):
    start: int
    end: int
    token: str


def snippet(texts: Iterable[str], terms: Iterable[Term], related: Iterable[Term] = ()) -> Snippet:
    """From the first text that shows the most of the terms; with none, the first one's start."""
    asked = frozenset(token for term in terms for token in term)
    wanted = asked.union(*related)
    best, most = Snippet("", []), 0
    for text in texts:
        line = " ".join(printable(text).split())
        matches = _matches(line, wanted) if wanted else []
        starts = [match.start for match in matches]
        windows = (
            matches[n : bisect(starts, start + _WIDTH - _LEAD - _A_WORD)]
            for n, start in enumerate(starts)
        )
        window = max(windows, key=_variety, default=[])
        if _variety(window) > most:
            best, most = _cut(line, window, matches), _variety(window)
        elif not best.text:
            best = Snippet(one_line(line, _WIDTH), [])
        if most >= min(len(asked) // 2 + 1, _ENOUGH) or (best.text and not wanted):
            break
    return best


def _variety(window: list[_Match]) -> int:
    return len({match.token for match in window})


def _matches(line: str, wanted: frozenset[str]) -> list[_Match]:
    found = (
        _Match(word.start() + start, word.start() + end, token)
        for span in _promising(line, wanted)
        for word in _WORD.finditer(line, *span)
        for start, end, token in _tokens_of(word[0])
        if token in wanted
    )
    return list(islice(found, _MAX_MATCHES))


def _promising(line: str, wanted: frozenset[str]) -> Iterator[Span]:
    """What lies between two spaces and has the start of a token, or a character beyond ASCII."""
    plain, end = line.encode("ascii", "replace").lower().decode() + " ", 0
    while found := _starts_of(wanted).search(plain, end):
        end = plain.index(" ", found.end())
        yield plain.rfind(" ", 0, found.start()) + 1, end


@lru_cache(8)
def _starts_of(tokens: frozenset[str]) -> re.Pattern[str]:
    """A stem differs from its word in its last two letters at most, as "die" does from "dying"."""
    return re.compile("|".join(map(re.escape, ("?", *(t[: max(len(t) - 2, 1)] for t in tokens)))))


@lru_cache(8192)
def _tokens_of(word: str) -> list[_Match]:
    """The word as a whole, and the parts of a camelCase name."""
    found = [_Match(0, len(word), token) for token in ANALYZER.analyze(fold(word))]
    if len(parts := indexed(word)[0].split()) > 1:
        start = 0
        for part in parts:
            end = min(start + len(part), len(word))
            found += [_Match(start, end, token) for token in ANALYZER.analyze(part)]
            start = end
    return found


def _cut(line: str, window: list[_Match], matches: list[_Match]) -> Snippet:
    first, last = window[0].start, max(match.end for match in window)
    start = 0 if last < _WIDTH else max(min(first - _LEAD, len(line) - _WIDTH), 0)
    if start and (space := line.find(" ", start, first)) >= 0:
        start = space + 1
    end = min(start + _WIDTH, len(line))
    if end < len(line) and (space := line.rfind(" ", last, end + 1)) >= 0:
        end = space
    opening = "…" if start else ""
    shift = len(opening) - start
    spans: list[Span] = []
    for match in sorted(m for m in matches if start <= m.start < end):
        left, right = match.start + shift, min(match.end, end) + shift
        if spans and left <= spans[-1][1]:
            left, right = spans[-1][0], max(right, spans.pop()[1])
        spans.append((left, right))
    return Snippet(opening + line[start:end] + ("…" if end < len(line) else ""), spans)
