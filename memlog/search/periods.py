"""The days that a query names: `in March`, `3 March 2026`, `2026-03-03`."""

import re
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
    rf"(?: {_DAY})?(?:,? (\d{{4}})\b)?"
)
_ISO = re.compile(r"\b(\d{4})-(\d\d)(?:-(\d\d))?\b")
_SLACK = (0, -1, 1, 2, 3)  # days: time zones differ, and things are told after they happen


class Period(NamedTuple):
    year: int | None
    month: int
    day: int | None

    def holds(self, at: int) -> bool:
        day = clock.to_datetime(at).date()
        return any(self._has(day - timedelta(days)) for days in _SLACK)

    def _has(self, day: date) -> bool:
        return (
            self.month == day.month
            and self.year in (None, day.year)
            and self.day in (None, day.day)
        )


def named_in(text: str) -> list[Period]:
    periods = [Period(int(y), int(m), _number(d)) for y, m, d in _ISO.findall(text)]
    return periods + [
        Period(_number(year), _MONTHS[month], _number(before or after))
        for preposition, before, month, after, year in _WRITTEN.findall(text.lower())
        if preposition or before or after or year  # or "may" would be a month
    ]


def _number(digits: str) -> int | None:
    return int(digits) if digits else None
