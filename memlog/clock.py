"""Times are UTC microseconds everywhere; these turn them to and from what people write."""

import re
import time
from datetime import UTC, date, datetime, timedelta

from memlog.errors import MemlogError

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
LATEST = 365_000 * DAY  # in the year 2969

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

NAMED_DAYS = (
    "today|yesterday|this (?:morning|afternoon|evening)|(?:this|last) (?:week|month)"
    f"|(?:last|past) [0-9]{{1,3}} (?:days|weeks)|(?:last )?(?:{'|'.join(_WEEKDAYS)})"
)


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


def local_date(at: int) -> date:
    return to_datetime(at).astimezone().date()


def span_of(first: date, last: date) -> tuple[int, int]:
    """From the start of one local day to the end of another."""
    start, end = datetime.min.time(), datetime.max.time()
    return _from_local(datetime.combine(first, start)), _from_local(datetime.combine(last, end))


def days_named(name: str) -> tuple[date, date]:
    """The first and last day of one of NAMED_DAYS. A weekday is the latest, which may be today."""
    today = local_date(now())
    is_last, unit = name.startswith("last "), name.split()[-1]
    week_back = 7 if is_last else 0
    if unit in ("days", "weeks"):
        return today - timedelta(**{unit: int(name.split()[1])}), today
    if unit == "week":
        monday = today - timedelta(today.weekday() + week_back)
        return monday, monday + timedelta(6)
    if unit == "month":
        last = today - timedelta(today.day) if is_last else today
        return last.replace(day=1), last
    if unit in _WEEKDAYS:
        ago = (today.weekday() - _WEEKDAYS.index(unit)) % 7 or week_back
    else:
        ago = int(unit == "yesterday")
    return today - timedelta(ago), today - timedelta(ago)


def parse_bound(text: str | None, *, end: bool = False) -> int | None:
    """One end of a range, in local time. A day as the `end` includes that whole day."""
    if not text:
        return None
    words = " ".join(text.lower().replace("-", " ").split())
    if re.fullmatch(NAMED_DAYS, words):
        return span_of(*days_named(words))[end]
    if ago := re.fullmatch(r"(\d{1,4})([hdw])", text.strip().lower()):
        return now() - int(ago[1]) * {"h": HOUR, "d": DAY, "w": 7 * DAY}[ago[2]]
    try:
        moment = datetime.fromisoformat(text.strip())
        if end and len(text.strip()) <= len("2026-03-01"):
            moment = datetime.combine(moment, datetime.max.time())
        return _from_local(moment)
    except (ValueError, OverflowError, OSError):
        raise MemlogError(
            f"{text!r} is not a time: write 2026-03-01, 2026-03-01T09:30, yesterday, monday, "
            "or 7d for a week ago"
        ) from None


def _from_local(moment: datetime) -> int:
    return min(max((moment.astimezone() - _EPOCH) // timedelta(microseconds=1), 0), LATEST)


def age(at: int) -> str:
    """How long ago, in few characters: `now`, `5m ago`, `3d ago`."""
    elapsed = now() - at
    for unit, name in ((365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m")):
        if elapsed >= unit:
            return f"{elapsed // unit}{name} ago"
    return "now"
