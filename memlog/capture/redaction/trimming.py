"""Cutting long tool text down to what is worth keeping for years."""

import re
from collections.abc import Iterator

from memlog.source_code import DEFINITION, HEADING

LIMIT = 8000

_SALIENT_SHARE = 0.32
_LONGEST_LINE = 160
_ROOM_FOR_MARKS = 80
_SEARCHED = 2_000_000  # characters at each end of the middle, which bounds the time
_REST_OF_LINE = rf"[^\n]{{0,{_LONGEST_LINE}}}"
_SIGNATURE = rf"{DEFINITION}(?:[^\n(]{{0,60}}\(|[^\n]{{0,60}})"
# The most telling first. A definition may be part of a diff.
_SALIENT = tuple(
    re.compile(rf"\n(?:{pattern})", re.MULTILINE)
    for pattern in (
        r"[ \t]*+(?:--- FAIL|FAIL|ERROR:? \S+(?:::| \()|[●✕×] |not ok |panic: |test result: "
        rf"|---- \S+ stdout|Tests:? +\d|diff --git ){_REST_OF_LINE}",
        rf"[+-]?{_SIGNATURE}",
        r"(?:E   |[ \t]*+(?:[\w.]{0,60}(?:Error|Exception): |(?:error|fatal)(?:\[\w+\])?: )"
        rf"|[\w./-]{{1,120}}+(?::\d+:\d+: |:\d+: error|\(\d+,\d+\): )){_REST_OF_LINE}",
        rf"[+-]?[ \t]++{_SIGNATURE}",
        rf"\+?(?=##){HEADING}",
    )
)


def trim(text: str, limit: int = LIMIT) -> str:
    """The head, the tail and the most telling lines between them, within `limit`.

    Trimming twice changes nothing.
    """
    if len(text) <= limit:
        return text
    room = limit - _ROOM_FOR_MARKS
    if room <= 0:
        return text[:limit]
    budget = int(room * _SALIENT_SHARE)
    edge = (room - budget) // 2
    salient = _salient_lines(text, edge, len(text) - edge, budget)
    edge = (room - sum(map(len, salient.values()))) // 2  # the ends get what was not needed
    start = _line_break(text, edge - _LONGEST_LINE, edge, otherwise=edge)
    end = len(text) - edge
    end = _line_break(text, end, end + _LONGEST_LINE, otherwise=end, last=False)
    kept = "".join(salient[at] for at in sorted(salient) if start <= at < end)
    mark = f"\n[… {end - start} characters cut …]"
    middle = f"{mark}{kept}\n[… end of the cut …]" if kept else mark
    return text[:start] + middle + "\n" + text[end:].removeprefix("\n")


def _line_break(text: str, start: int, end: int, *, otherwise: int, last: bool = True) -> int:
    found = (text.rfind if last else text.find)("\n", max(start, 0), end)
    return otherwise if found < 0 else found


def _salient_lines(text: str, start: int, end: int, budget: int) -> dict[int, str]:
    """Each line, with the break before it, by its position."""
    lines: dict[int, str] = {}
    seen = set()
    for found in _candidates(text, max(start - _LONGEST_LINE, 0), end):
        line = found[0]
        if len(line) > budget:
            break
        if line not in seen and found.start() not in lines:
            seen.add(line)
            lines[found.start()] = line
            budget -= len(line)
    return lines


def _candidates(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    spans = [(start, end)]
    if end - start > 2 * _SEARCHED:
        spans = [(start, start + _SEARCHED), (end - _SEARCHED, end)]
    for pattern in _SALIENT:
        for first, last in spans:
            yield from pattern.finditer(text, first, last + _LONGEST_LINE)
