"""What hooks have handed over and the log doesn't hold yet."""

import fnmatch
import os
import time
from contextlib import suppress
from pathlib import Path

from memlog import clock
from memlog.agents.delivery import Delivery
from memlog.capture.hook import SPOOL_FORMAT
from memlog.home import Home, write_atomically

_NAME = "[0-9]" * 17 + "-*"  # as the hook makes it
TOLD = "Told"  # the event of a delivery that has a session and the lessons that it was told
MAX_PAYLOAD = 100 << 20
SET_ASIDE_SECONDS = 7 * 24 * 3600
DRAFT_SECONDS = 60  # a draft this old was left by a hook that was killed


def parse(data: bytes) -> Delivery:
    """Raises ValueError."""
    marker, *fields = data.split(b"\0", len(Delivery._fields))
    if marker != SPOOL_FORMAT or len(fields) != len(Delivery._fields):
        raise ValueError("not a spool file")
    return Delivery._make((*(field.decode(errors="replace") for field in fields[:-1]), fields[-1]))


def put(home: Home, event: str, payload: bytes) -> None:
    """memlog's own delivery, from where nobody may wait for the log or the disk."""
    name = f"{clock.now():017d}-{os.urandom(8).hex()}"
    fields = SPOOL_FORMAT, name.encode(), b"memlog", event.encode(), b"", b"", payload
    with suppress(OSError):
        (draft := home.spool / f".{name}").touch(0o600)
        draft.write_bytes(b"\0".join(fields))
        draft.replace(home.spool / name)


def waiting(home: Home) -> list[Path]:
    """Oldest first. What other programs leave there, such as a NAS's folders, is passed over."""
    return [path for path in _files(home.spool, _NAME) if os.access(path, os.R_OK)]


def waiting_times(home: Home) -> frozenset[int]:
    """A file's name is its delivery's id."""
    return frozenset(int(path.name.partition("-")[0]) for path in waiting(home))


def _files(folder: Path, pattern: str) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [folder / name for name in sorted(fnmatch.filter(names, pattern))]


def read(path: Path) -> Delivery:
    """Raises ValueError."""
    if path.stat().st_size > MAX_PAYLOAD:
        raise ValueError(f"larger than the limit of {MAX_PAYLOAD >> 20} MB")
    return parse(path.read_bytes())


def set_aside(home: Home, name: str, reason: str, redacted: str) -> None:
    home.set_aside.mkdir(mode=0o700, exist_ok=True)
    write_atomically(home.set_aside / f"{name}.txt", f"{reason}\n\n{redacted}".encode())


def set_aside_files(home: Home) -> list[Path]:
    return _files(home.set_aside, "*.txt")


def tidy(home: Home, draft_seconds: float = DRAFT_SECONDS) -> None:
    """Delete abandoned drafts, and what has been set aside for long enough."""
    lifetimes = dict.fromkeys(_files(home.spool, f".{_NAME}"), draft_seconds)
    lifetimes |= dict.fromkeys(set_aside_files(home), SET_ASIDE_SECONDS)
    for path, seconds in lifetimes.items():
        with suppress(OSError):
            if abs(time.time() - path.stat().st_mtime) > seconds:
                path.unlink()
