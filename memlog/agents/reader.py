"""What the readers of transcripts share."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

from msgspec.structs import replace

from memlog import jsonl
from memlog.events import ContextCompacted, Event, SessionContinued, Via

_FIRST_LINES = 20


@dataclass
class Cursor:
    """Where in a transcript to start. The reader moves it to where a later read can resume."""

    offset: int = 0
    folder: str = ""  # in which the session started, once known


def first_records(path: Path) -> Iterator[jsonl.Json]:
    """Enough of a JSON or JSON Lines file to tell whose it is."""
    if path.suffix == ".json":  # one record, over many lines
        with suppress(ValueError):
            yield jsonl.parse_object(path.read_bytes())
    for _, line in islice(jsonl.lines(path), _FIRST_LINES):
        with suppress(ValueError):
            yield jsonl.parse_object(line)


def header_of(path: Path) -> jsonl.Json:
    """Its first line. Empty unless that is a whole record."""
    for _, line in islice(jsonl.lines(path), 1):
        with suppress(ValueError):
            return jsonl.parse_object(line)
    return {}


def continuing(event: Event, previous: str) -> list[Event]:
    """The link from this event's session to an earlier one, if `previous` names one."""
    if previous in ("", event.session):
        return []
    key = f"{event.agent}:{event.session}/continues"
    return [replace(event, key=key, turn="", body=SessionContinued(previous))]


def compaction(summary: str, via: Via, transcript: Path, end: int = -1) -> ContextCompacted | None:
    """None if private text came before the offset `end`: a summary retells it without the tags."""
    with suppress(OSError, ValueError):
        if transcript.is_file():
            before = takewhile(lambda line: line[0] != end, jsonl.lines(transcript))
            if any(b"<private" in line.lower() for _, line in before):
                return None
    return ContextCompacted(inputs=(), text=summary, via=via) if summary else None
