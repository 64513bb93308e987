"""Noticing the tools that memlog can take over from. They are never stopped, changed or asked."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memlog import processes
from memlog.agents import config_files
from memlog.agents.claude_code.wiring import HOOKS
from memlog.errors import MemlogError
from memlog.exchange.importers import claude_mem, claw
from memlog.home import Home
from memlog.jsonl import Json, object_in, objects_in, text_in
from memlog.settings import load_settings


def stores_found() -> list[Path]:
    """The databases of claude-mem and claw that are in their usual places."""
    return [path for path in (claude_mem.usual_path(), claw.usual_path()) if os.path.isfile(path)]


def claude_mem_advice(home: Home) -> list[str]:
    """What would get in memlog's way, each with its cure."""
    advice: list[str] = []
    for look in (_wiring_advice, _port_advice):
        with suppress(MemlogError):  # broken settings are reported by whatever needs them
            advice += look(home)
    return advice


def _wiring_advice(home: Home) -> Iterator[str]:
    path = HOOKS.file()
    settings = config_files.read_json(path)
    twice = "so sessions would be recorded twice and given two contexts."
    for plugin, enabled in object_in(settings, "enabledPlugins").items():
        if enabled and plugin.partition("@")[0] == claude_mem.SOURCE:
            yield (
                f"claude-mem's plugin is enabled, {twice} "
                f"Switch it off with `claude plugin disable {plugin}`."
            )
    ours = HOOKS.wired_commands().values()
    if any(claude_mem.SOURCE in command and command not in ours for command in _hooks(settings)):
        yield f"claude-mem's hooks are installed, {twice} Remove them from {path}."


def _hooks(settings: Json) -> Iterator[str]:
    for groups in object_in(settings, "hooks").values():
        for group in objects_in(groups):
            yield from (text_in(hook, "command") for hook in objects_in(group.get("hooks")))


def _port_advice(home: Home) -> Iterator[str]:
    port = load_settings(home).worker_port
    if port and processes.is_taken(port) and not _is_our_worker(home, port):
        yield (
            f"Port {port} is taken, perhaps by claude-mem's worker. Stop that program, or set "
            f"WORKER_PORT to another port in {home.settings}. Recording works meanwhile."
        )


def _is_our_worker(home: Home, port: int) -> bool:
    if address := processes.find(home, processes.WORKER):
        return address.port == port
    return processes.is_running(home, processes.WORKER)  # and still starting
