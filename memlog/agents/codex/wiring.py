"""Codex CLI: hooks in hooks.json, and the MCP server in config.toml."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memlog.agents import config_files, entries
from memlog.agents.codex import files
from memlog.agents.config_files import Changes
from memlog.home import Home
from memlog.jsonl import Json

_SERVERS = "mcp_servers"
HOOKS = entries.Hooks(
    files.NAME,
    lambda: files.config_folder() / "hooks.json",
    {
        event: {"timeout": 10}
        for event in ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SubagentStart")
    }
    | {"SessionEnd": {"timeout": 3}},  # seconds, and the most that Codex allows
)


def changes(home: Home | None) -> Changes:
    config = files.config_folder() / "config.toml"
    changes = HOOKS.changes(home)
    if home or config_files.mentions_memlog(config):
        changes |= _with_server(config, entries.server_entry(home))
    return changes


def silenced() -> str:
    config = files.config_folder() / "config.toml"
    with suppress(OSError, ValueError, AttributeError):
        if tomllib.loads(config.read_text("utf-8-sig")).get("features", {}).get("hooks") is False:
            return f"`features.hooks` in {config}"
    return ""


def _with_server(path: Path, entry: Json | None) -> Changes:
    """Comments and layout stay, and so does what the user has added to our table."""
    try:
        text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        others, old = _parts(text)
    except (OSError, ValueError) as error:
        raise config_files.unusable(path, error) from None
    if (new := entries.merged_server(old, entry)) == old:
        return {}
    for edited in _edits(text, old, new):
        with suppress(ValueError):
            if _parts(edited) == (others, new):
                return {path: edited}
    raise config_files.unusable(path, "memlog's entry has to be a table, [mcp_servers.memlog]")


def _parts(text: str) -> tuple[Json, Json | None]:
    """The config without our server, and our server. Raises ValueError."""
    config = tomllib.loads(text)
    servers = config.setdefault(_SERVERS, {})
    if not isinstance(servers, dict) or not isinstance(servers.get(entries.SERVER, {}), dict):
        raise ValueError(f"`{_SERVERS}` should hold a table for each server")
    return config, servers.pop(entries.SERVER, None)


def _edits(text: str, old: Json | None, new: Json | None) -> Iterator[str]:
    """Ways to make the change, to be checked: beside dotted keys, tomlkit misplaces a new table."""
    import tomlkit

    if old is None:
        yield f"{text}\n{tomlkit.dumps({_SERVERS: {entries.SERVER: new}})}"
    config = tomlkit.parse(text)
    servers = config.setdefault(_SERVERS, {})
    if new is None:
        del servers[entries.SERVER]
    elif old is None:
        servers[entries.SERVER] = new
    else:
        servers[entries.SERVER].update({k: v for k, v in new.items() if v != old.get(k)})
    yield tomlkit.dumps(config)
