"""The order in which files are imported.

What a fork copied goes to the session that is read first, so a parent must come before its forks.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from memlog import clock, jsonl
from memlog.agents import registry
from memlog.agents.reader import Cursor, first_records
from memlog.events import SessionContinued
from memlog.jsonl import Tally

_RECENT = 0.1  # of the transcripts
_TAIL = 1 << 16  # bytes
_TIMESTAMP = re.compile(rb'"timestamp": ?"([^"]+)"')


def oldest_first(files: Iterable[Path]) -> list[Path]:
    return sorted(files, key=lambda file: (_beginning(file), file))


def recent_ahead(files: Sequence[Path]) -> list[Path]:
    """The same, but led by those of the latest sessions that can't be forks of the others."""
    dated = oldest_first(filter(_beginning, files))
    recent, leading = set(dated[round(len(dated) * (1 - _RECENT)) :]), set()
    others_end = 0
    for file in dated:
        if file in recent and _earliest_of_its_own(file) > others_end:
            leading.add(file)
        else:
            others_end = max(others_end, _end(file))
    later = set(dated) - leading
    return sorted(files, key=later.__contains__)


def _beginning(file: Path) -> str:
    with suppress(OSError):
        times = (jsonl.text_in(record, "timestamp") for record in first_records(file))
        return next(filter(None, times), "")
    return ""


def _earliest_of_its_own(file: Path) -> int:
    """0 for a fork that says so. One that doesn't has kept the times of what it copied."""
    with suppress(OSError):
        if agent := registry.reader_of(file):
            events = list(agent.read_transcript(file, Cursor(), Tally()))
            if not any(isinstance(event.body, SessionContinued) for event in events):
                return min((event.at for event in events), default=0)
    return 0


def _end(file: Path) -> int:
    with suppress(OSError, ValueError), file.open("rb") as opened:
        stat = file.stat()
        opened.seek(max(stat.st_size - _TAIL, 0))
        times = _TIMESTAMP.findall(opened.read())
        return clock.from_iso(times[-1].decode()) if times else stat.st_mtime_ns // 1000
    return clock.LATEST
