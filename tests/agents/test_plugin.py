"""The Claude Code plugin, installed from this repository by the real client."""

import json
import subprocess
import sys
import tomllib

import pytest

import memlog
from memlog.admin.hook_probe import check_wiring, wired_agents
from memlog.agents import registry
from memlog.agents.claude_code.wiring import EVENTS
from memlog.capture import spool
from tests.rig.drive import claude_env, run_session
from tests.rig.mock_api import MockAPI, call, say
from tests.sandbox import CHECKOUT
from tests.scripts import Script


@pytest.fixture
def on_path(box, monkeypatch):
    """The plugin's command as pip writes it, for the code in this checkout."""
    scripts = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["scripts"]
    module, function = scripts["memlog-plugin"].split(":")
    script = box.root / "bin/memlog-plugin"
    script.parent.mkdir()
    script.write_text(f"#!{sys.executable}\nfrom {module} import {function}\n{function}()\n")
    script.chmod(0o700)
    box.env["PATH"] = f"{script.parent}:{box.env['PATH']}"
    monkeypatch.setenv("PATH", box.env["PATH"])


def test_the_plugin_has_every_hook_and_says_when_memlog_is_missing():
    hooks = json.loads((CHECKOUT / "plugin/hooks/hooks.json").read_text())["hooks"]
    manifest = json.loads((CHECKOUT / "plugin/.claude-plugin/plugin.json").read_text())
    commands = [hook["command"] for (group,) in hooks.values() for hook in group["hooks"]]

    printed = b"".join(
        subprocess.check_output(command, shell=True, env={"PATH": "/nowhere"})
        for command in commands
    )

    assert (tuple(hooks), manifest["version"]) == (EVENTS, memlog.__version__)
    assert "not on the PATH" in json.loads(printed)["systemMessage"]


@pytest.mark.usefixtures("on_path")
def test_alone_or_beside_an_install_it_records_and_tells_once(box, claude, monkeypatch):
    monkeypatch.setenv("HOME", str(box.root))  # the rig refuses the current user's
    with MockAPI([]) as api:
        for command in (
            ("validate", "--strict", CHECKOUT),
            ("validate", "--strict", CHECKOUT / "plugin"),
            ("marketplace", "add", CHECKOUT),
            ("install", "memlog@memlog"),
        ):
            subprocess.run([claude, "plugin", *command], env=claude_env(box.user, api), check=True)
    Script(box.project).prompt("Add a sitemap").edit("sitemap.py").reply("It is there").store(box)
    box.start_worker()
    ours = {name: value for name, value in box.env.items() if name.startswith("MEMLOG_")}
    ours["MCP_CONNECT_TIMEOUT_MS"] = "60000"  # or a busy machine goes ahead without the tools

    def session(prompt, *replies):
        return run_session(prompt, replies, home=box.user, project=box.project, env=ours).requests

    remember = call("mcp__plugin_memlog_memlog__remember", {"key": "port", "value": "8042"})
    alone, _ = session("/memlog:remember port 8042", remember, say("Kept."))
    assert [check_wiring(agent, box.home)[0] for agent in wired_agents()] == ["ok"]
    box.run("install")
    (both,) = session("Hello", say("Hello there."))

    for request in (alone, both):
        assert request.text.count("Add a sitemap") == 1
        assert sum(name.endswith("memlog__search") for name in request.tool_names) == 1
    assert "8042" in both.text
    box.run("catch-up", check=False)  # there is no embedding model
    events = map(json.loads, box.run("export").stdout.splitlines()[1:])
    assert sum('"Hello"' in text and '"hook"' in text for text in map(json.dumps, events)) == 1


@pytest.mark.usefixtures("on_path")
def test_it_stands_in_for_hooks_that_are_missing_or_dead(box, home):
    registry.named("claude-code").install(home)
    path = box.config / "settings.json"
    hooks = json.loads(path.read_text())["hooks"]
    del hooks["PostCompact"]
    hooks["Stop"] = json.loads(json.dumps(hooks["Stop"]).replace("memlog/capture", "gone"))
    path.write_text(json.dumps({"hooks": hooks}))
    bare = {name: value for name, value in box.env.items() if name != "MEMLOG_HOME"}

    with box.no_worker():
        for event in ("PostCompact", "Stop", "SessionEnd"):
            subprocess.run(["memlog-plugin", event], input=b"{}", env=bare, check=True)

    assert [spool.read(each).event for each in spool.waiting(home)] == ["PostCompact", "Stop"]
