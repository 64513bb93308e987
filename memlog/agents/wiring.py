"""Connecting memlog to an agent's user settings, and taking it out again."""

from pathlib import Path
from typing import Protocol

from memlog.agents import config_files
from memlog.agents.claude_code import wiring as claude_code
from memlog.agents.codex import wiring as codex
from memlog.agents.gemini import wiring as gemini
from memlog.errors import MemlogError
from memlog.home import Home


class Wiring(Protocol):
    """A module, one for each agent. It changes only what is memlog's."""

    AGENT: str
    AFTER_INSTALL: str  # what the user has to do or know next

    def changes(self, home: Home | None) -> config_files.Changes:
        """What makes the agent's files point at `home`, or with None, at nothing of ours."""

    def wired_commands(self) -> dict[str, str]:
        """The shell command of each of our hooks that is wired, by its event."""


_ALL: list[Wiring] = [claude_code, codex, gemini]
WIRINGS = {wiring.AGENT: wiring for wiring in _ALL}


def wiring_for(agent: str) -> Wiring:
    if agent not in WIRINGS:
        raise MemlogError(f"memlog can't wire {agent!r}. Choose from {', '.join(WIRINGS)}.")
    return WIRINGS[agent]


def install(wiring: Wiring, home: Home) -> list[Path]:
    """Returns the files that changed."""
    return config_files.apply(wiring.changes(home))


def uninstall(wiring: Wiring) -> list[Path]:
    return config_files.apply(wiring.changes(None))
