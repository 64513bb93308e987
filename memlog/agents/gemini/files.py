"""Where Gemini CLI keeps things."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from memlog.agents.reader import first_records
from memlog.jsonl import read_object, text_in

NAME = "gemini"


def config_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser() / ".gemini"


def transcript_folder() -> Path:
    return config_folder() / "tmp"


def installed_version() -> str:
    """Its chats name none, but npm's package does."""
    for folder in Path(shutil.which("gemini") or "/").resolve().parents[:3]:
        if package := read_object(folder / "package.json"):
            return text_in(package, "version")
    return ""


def companions(transcript: Path) -> list[Path]:
    """Subagents' chats lie in a folder that is named for the session."""
    with suppress(OSError, ValueError):
        header = next(first_records(transcript), {}) if transcript.is_file() else {}
        if session := text_in(header, "sessionId"):
            return sorted((transcript.parent / Path(session).name).glob("*.json*"))
    return []
