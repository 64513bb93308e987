"""Gemini CLI: hooks and the MCP server, both in settings.json."""

from functools import partial

from memlog.agents import entries
from memlog.agents.commands import HookCommand
from memlog.agents.config_files import Changes, mentions_memlog, read_json
from memlog.agents.gemini import files
from memlog.home import Home

EVENTS = ("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd", "AfterTool")
# Gemini shows the name in place of the command, and counts in milliseconds.
_HOOKS = entries.Hooks(
    files.NAME,
    lambda: files.config_folder() / "settings.json",
    {event: {"name": "memlog", "timeout": 10_000} for event in EVENTS},
)


def wired_commands() -> dict[str, HookCommand]:
    return _HOOKS.wired_commands() if mentions_memlog(_HOOKS.file()) else {}


def silenced() -> str:
    match read_json(_HOOKS.file()).get("hooksConfig"):
        case {"enabled": False}:
            return f"`hooksConfig.enabled` in {_HOOKS.file()}"
        case {"disabled": [*names]} if "memlog" in names:
            return f"`hooksConfig.disabled` in {_HOOKS.file()}"
    return ""


def changes(home: Home | None) -> Changes:
    return _HOOKS.changes(home, partial(entries.set_server, entries.server_entry(home)))
