"""Where Claude Code keeps things."""

import os
import re
from pathlib import Path

NAME = "claude-code"


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def transcript_folder() -> Path:
    return config_folder() / "projects"


def companions(transcript: Path) -> list[Path]:
    return sorted(transcript.with_suffix("").glob("subagents/**/agent-*.jsonl"))


def start_folder(cwd: str, transcript: Path) -> str:
    """The folder in which a session began, though `cwd` follows the agent's `cd`.

    A transcript lies under that folder's name with dashes, which is lossy, but enough to tell
    which part of `cwd` it is.
    """
    names = {_dashed(part) for part in transcript.parts[-5:-1]}
    ends = [len(cwd), *(match.start() for match in reversed(list(re.finditer(r"[/\\]", cwd))))]
    return next((cwd[:end] for end in ends if end and _dashed(cwd[:end]) in names), cwd)


def _dashed(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)
