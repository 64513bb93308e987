"""All that memlog knows about one agent."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from memlog.agents import compactions, config_files
from memlog.agents.commands import HookCommand
from memlog.agents.delivery import Delivery
from memlog.agents.reader import Cursor
from memlog.events import Event, PromptSubmitted, ToolCalled
from memlog.home import Home
from memlog.jsonl import Json, Tally, text_in

Moment = Literal["start", "prompt", "subagent", "call"]  # at which an agent can be told things


class Cue(NamedTuple):
    """A hook's call for an answer. Its event is not redacted, and may never be recorded."""

    moment: Moment
    event: Event
    subagent: str  # its id, if the answer goes to one
    attended: bool = False  # it is known that a person reads the agent's replies


@dataclass(frozen=True, kw_only=True)
class Agent:
    """The events that its readers give are not yet redacted."""

    name: str  # as in the registry, in `--agent` and in events
    title: str
    aliases: tuple[str, ...] = ()
    resume_command: tuple[str, ...]  # the words before a session's id
    installed_version: Callable[[], str] = str  # where its transcripts name none
    # Where it reads instructions by itself, in a session's folder and those above it.
    rule_files: tuple[str, ...] = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "AGENTS.md")

    # Raises ValueError for a payload that makes no sense.
    read_hook: Callable[[Delivery, Json], list[Event]]
    moments: Mapping[str, Moment]  # by the agent's own name for the hook event
    # The call in a payload at the moment "call", from the payload alone, which must be quick.
    read_call: Callable[[Json], ToolCalled | None] = lambda payload: None
    subagent_of: Callable[[Json], str] = lambda payload: text_in(payload, "agent_id")
    names_subagents: bool = True  # or else a subagent's calls look like the main agent's
    is_attended: Callable[[Delivery, Json], bool] = lambda delivery, payload: False
    # What a transcript gains when the model loses its context, if no hook follows that.
    sign_of_compaction: re.Pattern[bytes] | None = None
    # What the hook prints, given its event's name, text for the model and a notice for the user.
    answer: Callable[[str, str, str], bytes]

    transcript_of: Callable[[Json], str] = lambda payload: text_in(payload, "transcript_path")
    transcript_folder: Callable[[], Path]  # or the one file that holds them all
    archive_folders: Callable[[], list[Path]] = list
    transcript_globs: tuple[str, ...]  # within any folder that is imported
    own_files: tuple[str, ...] = ()  # globs, from the right, of files that hold nothing for us
    recognises: Callable[[Path], bool]  # whether a file is its transcript, going by the content
    read_transcript: Callable[[Path, Cursor, Tally], Iterator[Event]]
    companions: Callable[[Path], list[Path]] = lambda transcript: []  # a session's other files

    # What makes the agent's files point at a home, or with None, at nothing of ours.
    changes: Callable[[Home | None], config_files.Changes]
    wired_commands: Callable[[], Mapping[str, HookCommand]]  # our hooks, by their events
    hook_events: tuple[str, ...] = ()  # those that `changes` wires
    plugin_command: Callable[[], HookCommand] = lambda: ""  # a hook that it has without `changes`
    silenced: Callable[[], str] = lambda: ""  # which setting keeps the agent from running our hooks
    after_install: str  # what the user has to do or know next

    def cue(self, delivery: Delivery, payload: Json) -> Cue | None:
        """Raises ValueError."""
        if not (moment := self.moments.get(delivery.event)):
            return None
        subagent = self.subagent_of(payload)
        if not subagent and self._was_compacted(payload) and moment != "start":
            moment, event = "start", self._as_start(delivery, payload, "compact")
        elif moment == "subagent":
            event = self._as_start(delivery, payload, "subagent")
        elif moment == "call":
            call = self.read_call(payload)
            start = call and self._as_start(delivery, payload, "subagent")
            event = (
                replace(start, body=replace(call, subagent=subagent)) if call and start else None
            )
        else:
            event = next(iter(self.read_hook(delivery, payload)), None)
        if not event or (moment == "prompt" and not isinstance(event.body, PromptSubmitted)):
            return None
        is_main = self.names_subagents if moment == "call" else moment != "subagent"
        attended = is_main and not subagent and self.is_attended(delivery, payload)
        return Cue(moment, event, subagent, attended)

    def _was_compacted(self, payload: Json) -> bool:
        sign = self.sign_of_compaction
        return bool(sign and compactions.has_happened(sign, Path(self.transcript_of(payload))))

    def _as_start(self, delivery: Delivery, payload: Json, source: str) -> Event | None:
        """An event with the payload's session and place."""
        name = next(name for name, moment in self.moments.items() if moment == "start")
        start = payload | {"hook_event_name": name, "source": source}
        return next(iter(self.read_hook(delivery._replace(event=name), start)), None)

    def is_present(self) -> bool:
        return bool(shutil.which(self.resume_command[0])) or self.transcript_folder().exists()

    def latest_transcripts(self, count: int) -> list[Path]:
        if (folder := self.transcript_folder()).is_file():
            return [folder]
        files = {file for glob in self.transcript_globs for file in folder.glob(glob)}
        latest = sorted(filter(Path.is_file, files), key=os.path.getmtime, reverse=True)
        return list(islice(filter(self.recognises, latest), count))

    def resume(self, session_id: str) -> str:
        """The shell command that reopens a session."""
        return shlex.join((*self.resume_command, session_id))

    def install(self, home: Home) -> list[Path]:
        """Returns the files that changed."""
        return config_files.apply(self.changes(home))
