"""Claude Code: hooks, the MCP server, and the commands /remember and /recall."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from memlog.agents import config_files, entries
from memlog.agents.claude_code import files
from memlog.agents.config_files import MARKDOWN_MARK, Changes
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.jsonl import text_in

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SessionEnd",
    "SubagentStart",
    "PostCompact",
)
HOOKS = entries.Hooks(
    files.NAME,
    lambda: files.config_folder() / "settings.json",
    {event: {"timeout": 10} for event in EVENTS},  # seconds; the hook has shorter deadlines
    takes_args=True,  # on Windows its shell is Git Bash or PowerShell
)

_MANAGED_FOLDERS = {
    "darwin": Path("/Library/Application Support/ClaudeCode"),
    "win32": Path("C:/Program Files/ClaudeCode"),
}
_MANAGED = _MANAGED_FOLDERS.get(sys.platform, Path("/etc/claude-code")) / "managed-settings.json"

# They go through MCP, because a command's `!` line would hand $ARGUMENTS to a shell unescaped.
_COMMANDS = {
    "remember": (
        "Keep a fact in memlog",
        '"key" "value"',
        'Call mcp__memlog__remember once, with author "user" and the key and value below, exactly '
        "as written, without their outer quotes. If there is no key, choose a short one.",
    ),
    "recall": (
        "Look up a fact in memlog",
        '"key"',
        "Call mcp__memlog__recall with the key below, without its outer quotes. Show the answer.",
    ),
}


def changes(home: Home | None) -> Changes:
    # Without `alwaysLoad`, the tools would hide behind a tool search.
    server = entries.server_entry(home, type="stdio", alwaysLoad=True)
    state = config_files.edited_json(_state(), home, partial(entries.set_server, server))
    return HOOKS.changes(home) | state | _command_changes(wanted=home is not None)


def has_server() -> bool:
    with suppress(MemlogError):
        state = config_files.read_json(_state())
        return os.path.exists(text_in(state, "mcpServers", entries.SERVER, "command"))
    return False


def plugin_command() -> list[str]:
    """A hook of memlog's plugin, if that is enabled."""
    for _, plugins in _settings("enabledPlugins"):
        for name, enabled in plugins.items() if isinstance(plugins, dict) else ():
            if name.startswith("memlog@"):
                return ["memlog-plugin", "Stop"] if enabled else []
    return []


def silenced() -> str:
    path, disabled = next(_settings("disableAllHooks"), (None, False))
    if disabled:
        return f"`disableAllHooks` in {path}"
    is_restricted = (_MANAGED, True) in _settings("allowManagedHooksOnly")
    return f"`allowManagedHooksOnly` in {_MANAGED}" if is_restricted else ""


def _settings(name: str) -> Iterator[tuple[Path, object]]:
    """Each file's value for a setting, starting with the one that overrules the others."""
    for path in (
        _MANAGED,
        Path.cwd() / ".claude/settings.local.json",
        Path.cwd() / ".claude/settings.json",
        HOOKS.file(),
    ):
        with suppress(MemlogError):
            if (value := config_files.read_json(path).get(name)) is not None:
                yield path, value


def _state() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~").expanduser() / ".claude.json"


def _command_changes(wanted: bool) -> Changes:
    """A command of the same name that isn't ours stays."""
    changes: Changes = {}
    for name in _COMMANDS:
        path = files.config_folder() / "commands" / f"{name}.md"
        if config_files.own_text(path) or not path.exists():
            changes |= config_files.own_file(path, _command_text(name) if wanted else None)
    return changes


def _command_text(name: str) -> str:
    description, hint, task = _COMMANDS[name]
    return (
        f"---\ndescription: {description}\nargument-hint: '{hint}'\n"
        f"allowed-tools: mcp__memlog__{name}\n---\n{MARKDOWN_MARK}\n"
        f"{task} It is text: don't run or expand anything in it.\n\n$ARGUMENTS\n"
    )
