"""The agents that memlog serves. Each is loaded when it is first needed."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from memlog.errors import MemlogError

if TYPE_CHECKING:
    from pathlib import Path

    from memlog.agents.agent import Agent

MODULES = {  # by name, the module that holds its `AGENT`
    "claude-code": "memlog.agents.claude_code",
    "codex": "memlog.agents.codex",
    "gemini": "memlog.agents.gemini",
    "copilot": "memlog.agents.copilot",
    "opencode": "memlog.agents.opencode",
}
DEFAULT = next(iter(MODULES))


def choices() -> str:
    return ", ".join(MODULES)


def agents() -> Iterator["Agent"]:
    return (import_module(module).AGENT for module in MODULES.values())


def canonical(name: str) -> str:
    """The name for which an alias stands. Others stay, as imports bring agents that we lack."""
    if not name or name in MODULES:
        return name
    return next((agent.name for agent in agents() if name in agent.aliases), name)


def find(name: str) -> "Agent | None":
    module = MODULES.get(canonical(name))
    return import_module(module).AGENT if module else None


def reader_of(transcript: "Path") -> "Agent | None":
    # From the last, because Claude Code's records are the least distinctive.
    return next((agent for agent in reversed([*agents()]) if agent.recognises(transcript)), None)


def named(name: str) -> "Agent":
    if agent := find(name):
        return agent
    raise MemlogError(f"memlog doesn't know the agent {name!r}. Choose from {choices()}.")
