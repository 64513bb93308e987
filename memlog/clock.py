"""Times are UTC microseconds everywhere; these turn them to and from what people write."""

import re
import time
from datetime import UTC, datetime, timedelta

from memlog.errors import MemlogError

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
LATEST = 365_000 * DAY  # in the year 2969

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> int:
    return time.time_ns() // 1000


def to_datetime(at: int) -> datetime:
    return _EPOCH + timedelta(microseconds=at)


def to_iso(at: int) -> str:
    """`2026-09-21T09:16:05.324Z`: readable, sortable, and understood by SQLite's date functions."""
    return to_datetime(at).isoformat(timespec="milliseconds")[:-6] + "Z"


def to_local(iso: str) -> str:
    """`2026-09-21 11:16`, as `parse_bound` reads it."""
    return f"{datetime.fromisoformat(iso).astimezone():%Y-%m-%d %H:%M}"


def from_iso(text: str) -> int:
    """Raises ValueError. A time with no zone is UTC."""
    moment = datetime.fromisoformat(text)
    since_epoch = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
    return checked(since_epoch // timedelta(microseconds=1))


def checked(at: int) -> int:
    """Raises ValueError for a time that not every zone and system can show."""
    if not 0 <= at <= LATEST:
        raise ValueError("the time is out of range")
    return at


def parse_bound(text: str | None, *, end: bool = False) -> int | None:
    """One end of a range, in local time. A bare date as the `end` includes that whole day."""
    if not text:
        return None
    if ago := re.fullmatch(r"(\d{1,4})([hdw])", text):
        return now() - int(ago[1]) * {"h": HOUR, "d": DAY, "w": 7 * DAY}[ago[2]]
    try:
        moment = datetime.fromisoformat(text)
        if end and len(text) <= len("2026-03-01"):
            moment = datetime.combine(moment, datetime.max.time())
        return (moment.astimezone() - _EPOCH) // timedelta(microseconds=1)
    except (ValueError, OverflowError, OSError):
        raise MemlogError(
            f"{text!r} is not a time: write 2026-03-01, 2026-03-01T09:30, or 7d for a week ago"
        ) from None


def age(at: int) -> str:
    """How long ago, in few characters: `now`, `5m ago`, `3d ago`."""
    elapsed = now() - at
    for unit, name in ((365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m")):
        if elapsed >= unit:
            return f"{elapsed // unit}{name} ago"
    return "now"
