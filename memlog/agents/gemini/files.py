"""Where Gemini CLI keeps things."""

import os
from contextlib import suppress
from pathlib import Path

from memlog.agents.gemini.chats import header_of
from memlog.jsonl import text_in

NAME = "gemini"


def config_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser() / ".gemini"


def transcript_folder() -> Path:
    return config_folder() / "tmp"


def companions(transcript: Path) -> list[Path]:
    """Subagents' chats lie in a folder that is named for the session."""
    with suppress(OSError, ValueError):
        if transcript.is_file() and (session := text_in(header_of(transcript), "sessionId")):
            return sorted((transcript.parent / Path(session).name).glob("*.jsonl"))
    return []
