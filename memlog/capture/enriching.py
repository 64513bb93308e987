"""Whether the log has all that this release reads in a transcript, or an import would add some."""

from contextlib import suppress
from pathlib import Path

from memlog.events import SessionStarted
from memlog.home import Home
from memlog.log.store import EventLog

_READING = 3  # rises when the readers learn to find more


def suggestion(log: EventLog) -> str:
    """What to tell the user, until they have imported once. Empty if there is nothing."""
    if _marker(log.home).exists() or not any(log.outlines(kinds=[SessionStarted], limit=1)):
        return ""
    return (
        "An earlier memlog recorded these sessions. Run `memlog import` once to add what it "
        "left out, and to mend what it misread. Nothing is doubled."
    )


def mark_done(home: Home) -> None:
    with suppress(OSError):  # which costs only a needless suggestion
        _marker(home).touch(0o600)


def _marker(home: Home) -> Path:
    return home.run / f"enriched-{_READING}"
