"""Where Codex keeps things."""

import os
import re
from contextlib import suppress
from pathlib import Path

from memlog import jsonl
from memlog.agents.reader import header_of

NAME = "codex"

_SUBAGENT = re.compile(rb'agent_(?:thread_)?id\\?":\s?\\?"([0-9a-f-]{36})')


def config_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def transcript_folder() -> Path:
    return config_folder() / "sessions"


def header(transcript: Path) -> jsonl.Json:
    match header_of(transcript):
        case {"type": "session_meta", "payload": dict(about)}:
            return about
    return {}


def companions(transcript: Path) -> list[Path]:
    """Each subagent has a transcript of its own, filed under the day on which it started."""
    family = [transcript]
    for parent in family:  # which grows, as subagents start their own
        sessions = parent.parent.parent.parent.parent
        for thread in _subagents(parent):
            found = sessions.glob(f"[0-9]*/*/*/rollout-*-{thread}.jsonl")
            family += [path for path in found if path not in family]
    return family[1:]


def _subagents(transcript: Path) -> list[str]:
    with suppress(OSError, ValueError):
        if transcript.is_file():
            lines = (line for _, line in jsonl.lines(transcript))
            return sorted({found.decode() for line in lines for found in _SUBAGENT.findall(line)})
    return []
