"""Where OpenCode keeps things, which is the same on every system."""

import os
from pathlib import Path

NAME = "opencode"


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / NAME


def database() -> Path:
    folder = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser() / NAME
    return folder / (os.environ.get("OPENCODE_DB") or "opencode.db")
