"""memlog's entries under `hooks` and `mcpServers`, in the shape that the agents share."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memlog.agents import commands
from memlog.agents.commands import HookCommand, hook_command
from memlog.agents.config_files import Changes, edited_json, read_json
from memlog.home import Home
from memlog.jsonl import Json, object_in, objects_in, text_in

SERVER = "memlog"
_HOW_RUN = ("args", "async")


class Hooks(NamedTuple):
    """The hooks that memlog wants in one agent's JSON file."""

    agent: str
    file: Callable[[], Path]
    options: Mapping[str, Json]  # by event, what its entry holds besides the command
    takes_args: bool = False  # the agent can run a hook with no shell

    def changes(self, home: Home | None, *other_edits: Callable[[Json], None]) -> Changes:
        wanted = {event: self._entry(home, event) for event in self.options if home}
        return edited_json(self.file(), home, partial(_set_hooks, wanted), *other_edits)

    def wired_commands(self) -> dict[str, HookCommand]:
        return {
            event: _command(entry)
            for event, groups in object_in(read_json(self.file()), "hooks").items()
            for entry in _in_force(groups)
        }

    def _entry(self, home: Home, event: str) -> Json:
        """In shell form, which old clients know too, except where the shell is anyone's guess."""
        run: Json = {"command": hook_command(home, self.agent, event)}
        if self.takes_args and commands.WINDOWS:
            program, *arguments = commands.hook_words(home, self.agent)
            run = {"command": program, "args": [*arguments, event]}
        return {"type": "command", **run, **self.options[event]}


def server_entry(home: Home | None, **options: object) -> Json | None:
    if not home:
        return None
    arguments, variables = ["-P", "-m", "memlog", "mcp"], {"MEMLOG_HOME": str(home.path)}
    return {"command": sys.executable, "args": arguments, "env": variables, **options}


def _set_hooks(wanted: Mapping[str, Json], settings: Json) -> None:
    """Leave exactly these entries of ours, by event, and everybody else's as they are."""
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(e, []), list) for e in wanted):
        raise ValueError("`hooks` should hold a list for each event")
    had_any = bool(hooks)
    for event in [*hooks, *(event for event in wanted if event not in hooks)]:
        groups = hooks.get(event, [])
        old = [entry for group in objects_in(groups) for entry in _ours(group)]
        new = [_with_additions(wanted[event], old)] if event in wanted else []
        if _in_force(groups) == new and len(old) == len(new):
            continue
        kept = [rest for group in groups if (rest := _without_ours(group)) is not None]
        hooks[event] = kept + ([{"hooks": new}] if new else [])
        if not hooks[event]:
            del hooks[event]
    if hooks:
        settings["hooks"] = hooks
    elif had_any:
        del settings["hooks"]


def _with_additions(entry: Json, old: list[Json]) -> Json:
    """With the options that the user has added, except those that change how it is run."""
    added = {name: value for each in old for name, value in each.items() if name not in _HOW_RUN}
    return added | entry


def set_server(entry: Json | None, settings: Json) -> None:
    servers = settings.get("mcpServers", {})
    if not isinstance(servers, dict):
        raise ValueError("`mcpServers` should be an object")
    if entry:
        settings["mcpServers"] = servers | {SERVER: merged_server(servers.get(SERVER), entry)}
    elif servers.pop(SERVER, None) and not servers:
        del settings["mcpServers"]


def merged_server(old: object, entry: Json | None) -> Json | None:
    """Our entry, with what the user has added to it, such as approvals and variables."""
    if not (entry and isinstance(old, dict)):
        return entry
    return old | entry | {"env": object_in(old, "env") | entry["env"]}


def _command(entry: Json) -> HookCommand:
    command, arguments = text_in(entry, "command"), entry.get("args")
    return [command, *map(str, arguments)] if isinstance(arguments, list) else command


def _in_force(groups: object) -> list[Json]:
    """An earlier release had Gemini's hook follow only commands, which is too little."""
    wide = (group for group in objects_in(groups) if group.get("matcher") != "run_shell_command")
    return [entry for group in wide for entry in _ours(group)]


def _ours(group: Json) -> list[Json]:
    return [e for e in objects_in(group.get("hooks")) if commands.MARK in str(_command(e))]


def _without_ours(group: object) -> object:
    if not (isinstance(group, dict) and (ours := _ours(group))):
        return group
    rest = [entry for entry in group["hooks"] if entry not in ours]
    return group | {"hooks": rest} if rest else None
