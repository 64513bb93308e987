"""The days that a query names, in local time: `yesterday`, `in March`, `3 March`, `2026-03-03`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from memlog import clock

_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
_DAY = r"(\d\d?)(?:st|nd|rd|th)?\b"
_WRITTEN = re.compile(
    rf"\b(?:(in|during|last) |{_DAY} (?:of )?)?({'|'.join(_MONTHS)})\b"
    rf"(?: {_DAY})?(?:,? (\d{{4}})\b)?",
    re.IGNORECASE | re.ASCII,
)
_ALONE = r"(?<![^\s(])(?:{})(?=['’]s\b|[.,;:!?)]*(?:\s|$))"  # and not within a path or a name
_ISO = re.compile(_ALONE.format(r"(\d{4})-(\d\d)(?:-(\d\d))?"))
_NAMED = re.compile(_ALONE.format(clock.NAMED_DAYS), re.IGNORECASE | re.ASCII)
_YEARS = 8  # in which a date without a year is looked for
_EARLIER, _LATER = clock.DAY, 3 * clock.DAY  # dates are misremembered, and things told afterwards

Span = tuple[int, int]


class Period(NamedTuple):
    words: str  # as the query has them
    spans: list[Span]  # the latest first; several if it names no year
    is_exact: bool = False

    def holds(self, at: int) -> bool:
        before, after = (0, 0) if self.is_exact else (_EARLIER, _LATER)
        return any(start - before <= at <= end + after for start, end in self.spans)


def named_in(text: str) -> list[Period]:
    return [period for period in _candidates(text) if period.spans]


def _candidates(text: str) -> Iterator[Period]:
    for found in _NAMED.finditer(text):
        yield Period(found[0], [clock.span_of(*clock.days_named(found[0].lower()))], is_exact=True)
    for found in _ISO.finditer(text):
        yield Period(found[0], _spans(found[1], int(found[2]), found[3]))
    for found in _WRITTEN.finditer(text):
        preposition, before, month, after, year = found.groups()
        if preposition or before or after or year:  # or "may" would be a month
            yield Period(found[0], _spans(year, _MONTHS[month.lower()], before or after))


def _spans(year: str | None, month: int, day: str | None) -> list[Span]:
    today, spans = clock.local_date(clock.now()), []
    for each in [int(year)] if year else range(today.year, today.year - _YEARS, -1):
        with suppress(ValueError, OverflowError, OSError):  # there is no such day
            first = date(each, month, int(day or 1))
            next_month = first.replace(day=1) + timedelta(31)
            if year or first <= today:
                last = first if day else next_month - timedelta(next_month.day)
                spans.append(clock.span_of(first, last))
    return spans
