"""Where Copilot CLI keeps things."""

import os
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


def transcript_of(payload: Json) -> str:
    """Only the end of a turn names it, and a session may be killed before that."""
    session = Path(text_in(payload, "session_id")).name
    return text_in(payload, "transcript_path") or str(
        transcript_folder() / session / "events.jsonl"
    )
