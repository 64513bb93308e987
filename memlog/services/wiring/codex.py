"""Codex CLI: hooks in hooks.json, and the MCP server in config.toml."""

from pathlib import Path

from memlog.capture.codex import files
from memlog.capture.jsonl import Json
from memlog.home import Home
from memlog.services.wiring import documents, entries
from memlog.services.wiring.documents import Changes
from memlog.services.wiring.sparing import mentions_memlog, merged_server

AGENT = files.AGENT
AFTER_INSTALL = (
    "Codex runs new hooks only once you trust them: start it, and approve memlog's under /hooks. "
    "`memlog import` brings in earlier sessions."
)

_HOOKS: dict[str, Json] = {  # timeouts are in seconds
    # Past its limit, Codex would show the model a preview. memlog keeps to a budget of its own.
    "SessionStart": {"timeout": 10, "additionalContextLimit": 0},
    "UserPromptSubmit": {"timeout": 10},
    "PostToolUse": {"timeout": 10},
    "Stop": {"timeout": 10},
    "SessionEnd": {"timeout": 3},  # the most that Codex allows
}


def install(home: Home) -> list[Path]:
    return documents.apply(_changes(home))


def uninstall() -> list[Path]:
    return documents.apply(_changes(None))


def missing(home: Home) -> list[Path]:
    return list(_changes(home))


def wired_commands() -> dict[str, str]:
    return entries.our_commands(documents.read_json(files.config_folder() / "hooks.json"))


def _changes(home: Home | None) -> Changes:
    """What makes the files point at `home`, or with None, at nothing of ours."""
    hooks = {
        event: {"type": "command", "command": entries.hook_command(home, AGENT, event), **options}
        for event, options in _HOOKS.items()
        if home
    }
    hooks_file, config = files.config_folder() / "hooks.json", files.config_folder() / "config.toml"
    changes: Changes = {}
    if home or mentions_memlog(hooks_file):
        changes |= documents.edited_json(hooks_file, lambda found: entries.set_hooks(found, hooks))
    if home or mentions_memlog(config):
        changes |= _with_server(config, entries.server_entry(home) if home else None)
    return changes


def _with_server(path: Path, entry: Json | None) -> Changes:
    """Comments and layout stay, and so does what the user has added to our table."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        config = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
    except (OSError, ValueError, TOMLKitError) as error:
        raise documents.unusable(path, error) from None
    before = config.unwrap()
    servers = config.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
    if not isinstance(servers, dict) or not isinstance(servers.get(entries.SERVER, {}), dict):
        raise documents.unusable(path, "`mcp_servers` should hold a table for each server")
    old = before.get("mcp_servers", {}).get(entries.SERVER)
    new = merged_server(old, entry)
    if new == old:
        return {}
    if new is None:
        del servers[entries.SERVER]
    elif old is None:
        servers[entries.SERVER] = new
    else:
        servers[entries.SERVER].update({k: v for k, v in new.items() if v != old.get(k)})
    return {path: tomlkit.dumps(config)}
