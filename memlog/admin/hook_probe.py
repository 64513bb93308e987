"""Checking an agent's wiring. Its hooks are fired for real, but leave nothing in the memory."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Literal

from memlog import loopback
from memlog.agents import registry
from memlog.agents.agent import Agent
from memlog.agents.commands import HookCommand, as_run, hook_command, hook_words
from memlog.capture import spool
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.text import counted

Level = Literal["ok", "warning", "error"]
Diagnosis = tuple[Level, str]

_SECONDS = 15


def wired_agents() -> Iterator[Agent]:
    for agent in registry.agents():
        try:
            if agent.wired_commands() or agent.plugin_command():
                yield agent
        except MemlogError:
            yield agent  # its check says what is wrong with the file


def check_wiring(agent: Agent, home: Home) -> Diagnosis:
    cure = f"Run `memlog install --agent {agent.name}`."
    commands = agent.wired_commands()
    if setting := agent.silenced():
        return "error", f"{agent.title} runs none of memlog's hooks. Remove {setting}."
    if not commands and (command := agent.plugin_command()):
        if fire_hook(command):
            return "ok", "The plugin's hook fired and stored a payload."
        return "error", f"The plugin doesn't find `memlog-plugin` on the PATH. {cure}"
    if silent := [event for event, command in commands.items() if not fire_hook(command)]:
        return "error", f"The hook for {', '.join(silent)} stores nothing when it is fired. {cure}"
    lacking = [event for event in agent.hook_events if event not in commands]
    stale = list(agent.changes(home))
    if all(_is_current(each, agent, home) for each in commands.values()):
        if lacking:
            events = ", ".join(lacking)
            return "warning", f"Its hooks work, but there is none for {events} yet. {cure}"
        if stale and all(path.name.startswith("memlog.") for path in stale):
            return "warning", f"{stale[0]} is from an earlier memlog, or missing. {cure}"
    if stale:
        return "error", f"{stale[0]} doesn't point at this memlog and this home throughout. {cure}"
    return "ok", f"{counted(len(commands), 'hook')} fired and stored a payload."


def _is_current(command: HookCommand, agent: Agent, home: Home) -> bool:
    return any(
        command in (hook_command(home, agent.name, event), [*hook_words(home, agent.name), event])
        for event in (*agent.hook_events, "Stop")
    )


def fire_hook(command: HookCommand) -> bool:
    """Whether the command put a payload in the spool of a scratch home."""
    with tempfile.TemporaryDirectory(prefix="memlog-doctor-") as scratch:
        home = Home(scratch).create()
        # With no session the payload asks for no answer, and with the lock held no worker starts.
        payload = json.dumps({"fired_by": "memlog doctor"}).encode()
        with home.lock("worker"):
            try:
                subprocess.run(
                    as_run(command),
                    input=payload,
                    capture_output=True,
                    timeout=_SECONDS,
                    env=loopback.child_environment(scratch),
                )
            except (OSError, subprocess.TimeoutExpired):
                return False
        return any(spool.read(path).payload == payload for path in spool.waiting(home))
