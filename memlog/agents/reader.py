"""What memlog needs from the reader for one agent."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from memlog.agents.delivery import Delivery
from memlog.events import Event
from memlog.jsonl import Json, Tally


@dataclass
class Cursor:
    """Where in a transcript to start. The reader moves it to where a later read can resume."""

    offset: int = 0
    folder: str = ""  # in which the session started, once known


class Reader(Protocol):
    """A module, one for each agent. Its events are not yet redacted."""

    AGENT: str

    def read_hook(self, delivery: Delivery, payload: Json) -> list[Event]:
        """Raises ValueError for a payload that makes no sense."""

    def read_transcript(self, path: Path, cursor: Cursor, tally: Tally) -> Iterator[Event]: ...

    def recognises(self, record: Json) -> bool:
        """Whether a file with this among its first records is this agent's transcript."""

    def companions(self, transcript: Path) -> list[Path]:
        """Other files that belong to the same session."""

    def transcript_folder(self) -> Path: ...
