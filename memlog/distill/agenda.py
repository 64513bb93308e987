"""What the worker's distiller has yet to look at. It holds no text, and losing it costs nothing:
turns that were waiting are then left to `memlog distill`.
"""

import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from memlog import clock
from memlog.events import PromptSubmitted, ReplyGiven, SessionEnded
from memlog.home import Home, write_atomically
from memlog.log.store import EventLog, Position

_STARTED = clock.now()
_TURN_ENDERS = (ReplyGiven, PromptSubmitted, SessionEnded)


class Agenda(Struct):
    since: int  # when the user opted in
    seen: Position = Position()
    sessions: list[str] = []  # that may have a turn due; the most recently active last
    ongoing: list[str] = []  # to look at once more when they are over, as one may be killed
    failures: int = 0  # in a row, of those that cost nothing
    wasted: int = 0  # in a row, of those that did
    strikes: dict[str, int] = {}  # how often the server failed on a part, by its last key
    resume_at: int = 0
    paused_under: str = ""  # circumstances whose change ends the wait; empty in a backoff

    def read_on(self, log: EventLog, goal: Position) -> None:
        """Take in the sessions in which a turn may have ended since the last look."""
        after = self.seen.seq if log.holds(self.seen) else 0
        rows = log.outlines(
            kinds=_TURN_ENDERS, after=after, through=goal.seq, since=self.since, origin=log.origin
        )
        latest = {row.session: row.at for row in sorted(rows, key=lambda row: row.at)}
        active = sorted(latest, key=latest.__getitem__)
        if active or goal.seq - after > 500:  # else there is nothing worth a write to disk
            self.sessions = [s for s in self.sessions if s not in active] + active
            self.seen = goal

    def wait(self, seconds: float, unless_changed: str = "") -> None:
        self.resume_at = clock.now() + int(seconds * clock.SECOND)
        self.paused_under = unless_changed

    def seconds_to_wait(self, home: Home) -> float:
        if self.paused_under not in ("", circumstances(home)):
            return 0
        return max(0, self.resume_at - clock.now()) / clock.SECOND


def load(home: Home) -> Agenda | None:
    try:
        return msgspec.json.decode(_path(home).read_bytes(), type=Agenda)
    except (FileNotFoundError, ValueError):
        return None


def begin(home: Home) -> Agenda:
    """The user opted in no later than the last change to where that is said."""
    return Agenda(since=_STARTED if os.environ.get("MEMLOG_COMPRESSOR") else _settings_time(home))


def save(home: Home, agenda: Agenda) -> None:
    write_atomically(_path(home), msgspec.json.encode(agenda))


def discard(home: Home) -> bool:
    """Returns whether there was one."""
    with suppress(FileNotFoundError):
        _path(home).unlink()
        return True
    return False


def circumstances(home: Home) -> str:
    """A new key or budget arrives with new settings, or in a new worker's environment."""
    return f"{_settings_time(home)} {_STARTED}"


def _settings_time(home: Home) -> int:
    """By the inode's time too, since a file that is copied in may keep an old date."""
    with suppress(FileNotFoundError):
        status = home.settings.stat()
        return max(status.st_mtime_ns, status.st_ctime_ns) // 1000
    return _STARTED


def _path(home: Home) -> Path:
    return home.path / "distiller.json"
