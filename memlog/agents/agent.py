"""All that memlog knows about one agent."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from memlog.agents import config_files
from memlog.agents.delivery import Delivery
from memlog.agents.reader import Cursor
from memlog.events import Event
from memlog.home import Home
from memlog.jsonl import Json, Tally

Moment = Literal["start", "prompt", "subagent", "failure"]  # at which an agent can be told things


@dataclass(frozen=True, kw_only=True)
class Agent:
    """The events that its readers give are not yet redacted."""

    name: str  # as in the registry, in `--agent` and in events
    title: str
    aliases: tuple[str, ...] = ()
    resume_command: tuple[str, ...]  # the words before a session's id

    # Raises ValueError for a payload that makes no sense.
    read_hook: Callable[[Delivery, Json], list[Event]]
    moments: Mapping[str, Moment]  # by the agent's own name for the hook event
    # What the hook prints, given its event's name, text for the model and a notice for the user.
    answer: Callable[[str, str, str], bytes]

    transcript_folder: Callable[[], Path]
    transcript_globs: tuple[str, ...]  # within any folder that is imported
    recognises: Callable[[Path], bool]  # whether a file is its transcript, going by the content
    read_transcript: Callable[[Path, Cursor, Tally], Iterator[Event]]
    companions: Callable[[Path], list[Path]] = lambda transcript: []  # a session's other files

    # What makes the agent's files point at a home, or with None, at nothing of ours.
    changes: Callable[[Home | None], config_files.Changes]
    wired_commands: Callable[[], dict[str, str]]  # each of our hooks' shell command, by its event
    after_install: str  # what the user has to do or know next

    def resume(self, session_id: str) -> str:
        """The shell command that reopens a session."""
        return shlex.join((*self.resume_command, session_id))

    def install(self, home: Home) -> list[Path]:
        """Returns the files that changed."""
        return config_files.apply(self.changes(home))

    def uninstall(self) -> list[Path]:
        return config_files.apply(self.changes(None))
