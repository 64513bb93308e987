"""What stands in the log for something that was taken out."""

from collections.abc import Iterable
from typing import NamedTuple

# Ours, and those that cutting leaves.
ANY_MARKER = r"\[redacted:[a-z-]{1,30}\]|\[… (?:\d{1,12} [a-z]{1,12}|end of the) cut …\]"


class Span(NamedTuple):
    start: int
    end: int
    kind: str


def marker(kind: str) -> str:
    return f"[redacted:{kind}]"


def mark(text: str, spans: Iterable[Span]) -> str:
    """Spans that touch share one marker. Of two that start together, the first given names it."""
    parts, done = [], -1
    for start, end, kind in sorted(spans, key=lambda span: span.start):
        if start > done:
            parts += [text[max(done, 0) : start], marker(kind)]
        done = max(done, end)
    return "".join((*parts, text[done:])) if parts else text
