"""Gemini CLI: hooks and the MCP server, both in settings.json."""

from pathlib import Path

from memlog.agents import config_files, entries
from memlog.agents.config_files import Changes
from memlog.agents.gemini import files
from memlog.home import Home
from memlog.jsonl import Json

AGENT = files.AGENT
AFTER_INSTALL = (
    "New Gemini CLI sessions are recorded, in the folders that you let it trust. "
    "`memlog import` brings in earlier ones."
)

_EVENTS = ("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd")
_TIMEOUT = 10_000  # milliseconds


def wired_commands() -> dict[str, str]:
    path = _settings_file()
    return (
        entries.our_commands(config_files.read_json(path))
        if config_files.mentions_memlog(path)
        else {}
    )


def _settings_file() -> Path:
    return files.config_folder() / "settings.json"


def changes(home: Home | None) -> Changes:
    if not (home or config_files.mentions_memlog(_settings_file())):
        return {}
    hooks = {
        event: {
            "name": "memlog",  # which Gemini shows in place of the command
            "type": "command",
            "command": entries.hook_command(home, AGENT, event),
            "timeout": _TIMEOUT,
        }
        for event in _EVENTS
        if home
    }

    def edit(settings: Json) -> None:
        entries.set_hooks(settings, hooks)
        entries.set_server(settings, entries.server_entry(home) if home else None)

    return config_files.edited_json(_settings_file(), edit)
