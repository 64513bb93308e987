"""What the readers of transcripts share."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from memlog import jsonl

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
