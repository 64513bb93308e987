"""Noticing that a client's format has changed, which would otherwise lose work without a word."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memlog import problems
from memlog.agents.agent import Agent
from memlog.agents.reader import Cursor
from memlog.events import Event, Message, ToolCalled
from memlog.home import Home
from memlog.jsonl import Tally

_FEWEST_UNKNOWN = 10
_LARGE_SHARE = 0.25


def read_watchfully(agent: Agent, path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]:
    """The transcript's events. What is suspicious of them goes to the tally's warnings."""
    is_whole, (unknown_before, skipped_before) = not cursor.offset, _passed_over(tally)
    records = calls = 0
    for event in agent.read_transcript(path, cursor, tally):
        records += isinstance(event.body, Message | ToolCalled)
        calls += isinstance(event.body, ToolCalled)
        yield event
    unknown, skipped = _passed_over(tally)
    unknown, records = unknown - unknown_before, records + skipped - skipped_before
    if unknown >= max(_FEWEST_UNKNOWN, records * _LARGE_SHARE):
        sign = "many records of kinds that memlog doesn't know"
    elif is_whole and cursor.edits_reported and not calls:
        sign = "changes to files, but no call that memlog can read"
    else:
        return
    client = f"{agent.title} {cursor.version or agent.installed_version()}".strip()
    warning = f"{client} wrote {sign}, so work may be missing. Update memlog, then import again."
    if warning not in tally.warnings:
        tally.warnings.append(warning)


def _passed_over(tally: Tally) -> tuple[int, int]:
    unknown = sum(tally.unknown_records.values())
    return unknown + tally.unreadable, tally.ignored + tally.unreadable


def untold(home: Home, tally: Tally) -> Iterator[str]:
    """Each warning is given once for a version of a client."""
    for warning in tally.warnings:
        name = re.sub(r"[^\w.]+", "-", warning.partition(",")[0])[:100]
        with suppress(FileExistsError):
            (home.run / f"{name}.told").touch(0o600, exist_ok=False)
            yield warning


def tell_at_next_start(home: Home, tally: Tally) -> None:
    for warning in untold(home, tally):
        problems.tell(home, "format", warning)
