"""Where Copilot CLI keeps things."""

import os
from contextlib import suppress
from pathlib import Path

from memlog.jsonl import Json, text_in

NAME = "copilot"
OTHERS = (
    *("workspace.yaml", "plan.md", "session.db*", "*.lock", "vscode.*.json"),
    *("checkpoints/*", "files/*", "research/*", "rewind-*/*", "rewind-*/*/*"),
)


def config_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or "~/.copilot").expanduser()


def transcript_folder() -> Path:
    return config_folder() / "session-state"


def name_of(transcript: Path) -> tuple[str, bool]:
    """The session's name, and whether the user gave it."""
    import yaml

    with suppress(OSError, yaml.YAMLError):
        about = yaml.load(transcript.with_name("workspace.yaml").read_bytes(), yaml.BaseLoader)
        return text_in(about, "name"), text_in(about, "user_named") == "true"
    return "", False


def transcript_of(payload: Json) -> str:
    """Only the end of a turn names it, and a session may be killed before that."""
    session = Path(text_in(payload, "session_id")).name
    return text_in(payload, "transcript_path") or str(
        transcript_folder() / session / "events.jsonl"
    )
