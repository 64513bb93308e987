import json
import shutil
import subprocess
import sys
import tomllib

import pytest

from memlog.admin.hook_probe import check_wiring, wired_agents
from memlog.agents import registry
from memlog.agents.commands import hook_command
from memlog.agents.config_files import apply
from memlog.capture import spool
from memlog.errors import MemlogError

codex, gemini = registry.named("codex"), registry.named("gemini")

THEIR_HOOKS = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "greet"}]}]}}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "original",
    [
        '# Mine\nmodel = "x"  # the good one\n',
        '[mcp_servers.a]  # theirs\ncommand = "d"\n\n[tui]\na = 1\n\n[mcp_servers.b]\nurl = "u"\n',
        'mcp_servers = { docs = { command = "d" } }  # inline\n',
        'mcp_servers.docs.command = "d"  # dotted\nmodel = "x"\n',
        '# Windows\r\nmodel = "x"\r\n',
    ],
)
def test_codex_keeps_the_users_config_and_its_comments(box, home, original):
    config = put(box.user / ".codex/config.toml", original)
    hooks = put(box.user / ".codex/hooks.json", json.dumps(THEIR_HOOKS))

    assert set(codex.install(home)) == {config, hooks}
    installed = tomllib.loads(config.read_text())
    assert installed["mcp_servers"].pop("memlog")["args"][-1] == "mcp"
    assert installed == {"mcp_servers": {}} | tomllib.loads(original)
    assert codex.install(home) == []

    apply(codex.changes(None))
    assert config.read_text().split() == original.split()
    assert json.loads(hooks.read_text()) == THEIR_HOOKS


def test_codex_keeps_approvals_when_the_home_moves(box, home):
    ours = '[mcp_servers.memlog]\ncommand = "old"\ndefault_tools_approval_mode = "approve"  # ok\n'
    config = put(box.user / ".codex/config.toml", ours + '[mcp_servers.memlog.env]\nA = "1"\n')

    codex.install(home)

    assert 'default_tools_approval_mode = "approve"  # ok' in config.read_text()
    server = tomllib.loads(config.read_text())["mcp_servers"]["memlog"]
    assert server["env"] == {"A": "1", "MEMLOG_HOME": str(home.path)}


def test_an_option_added_to_a_hook_is_kept_when_it_is_wired_anew(box, home):
    ours = {"type": "command", "command": hook_command(home, "codex", "Stop") + " ", "note": "mine"}
    hooks = put(
        box.user / ".codex/hooks.json", json.dumps({"hooks": {"Stop": [{"hooks": [ours]}]}})
    )

    codex.install(home)

    ((entry,),) = (group["hooks"] for group in json.loads(hooks.read_text())["hooks"]["Stop"])
    assert (entry["command"], entry["note"]) == (hook_command(home, "codex", "Stop"), "mine")
    assert codex.install(home) == []


def test_gemini_keeps_the_users_settings(box, home):
    original = THEIR_HOOKS | {"mcpServers": {"docs": {"command": "d"}}, "ui": {"theme": "x"}}
    settings = put(box.user / ".gemini/settings.json", json.dumps(original))

    assert gemini.install(home) == [settings]
    assert "AfterAgent" in gemini.wired_commands()
    assert gemini.changes(home) == {}

    apply(gemini.changes(None))
    assert json.loads(settings.read_text()) == original


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        (codex, ".codex/config.toml", "model = "),
        (codex, ".codex/config.toml", "mcp_servers = 3"),
        (codex, ".codex/hooks.json", "{"),
        (gemini, ".gemini/settings.json", "// mine\n{}"),
    ],
)
def test_an_unusable_file_stops_install_but_not_uninstall(box, home, agent, file, text):
    path = put(box.user / file, text)

    with pytest.raises(MemlogError, match="Nothing was changed"):
        agent.install(home)

    assert apply(agent.changes(None)) == []
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == text


@pytest.mark.parametrize(("agent", "name"), [(codex, "CODEX_HOME"), (gemini, "GEMINI_CLI_HOME")])
def test_a_moved_config_folder_is_followed(tmp_path, home, monkeypatch, agent, name):
    monkeypatch.setenv(name, str(tmp_path / "elsewhere"))

    assert {path.is_relative_to(tmp_path / "elsewhere") for path in agent.install(home)} == {True}


@pytest.mark.parametrize(
    ("name", "file", "setting"),
    [
        ("claude-code", "user/.claude/settings.json", '{"disableAllHooks": true}'),
        ("claude-code", "blog/.claude/settings.local.json", '{"disableAllHooks": true}'),
        ("codex", "user/.codex/config.toml", "[features]\nhooks = false"),
        ("gemini", "user/.gemini/settings.json", '{"hooksConfig": {"disabled": ["memlog"]}}'),
    ],
)
def test_doctor_names_the_setting_that_switches_hooks_off(box, home, name, file, setting):
    path, agent = put(box.root / file, setting), registry.named(name)
    agent.install(home)

    level, message = check_wiring(agent, home)

    assert level == "error"
    assert str(path) in message


@pytest.mark.parametrize(
    ("name", "file"),
    [("copilot", ".copilot/hooks/memlog.json"), ("opencode", ".config/opencode/plugins/memlog.js")],
)
def test_the_users_own_file_of_our_name_stays(box, home, name, file):
    path, agent = put(box.user / file, '{"mine": 1}'), registry.named(name)

    with pytest.raises(MemlogError, match="did not write it"):
        agent.install(home)

    assert (apply(agent.changes(None)), agent.wired_commands()) == ([], {})
    assert path.read_text() == '{"mine": 1}'


def test_an_uninstall_that_fails_for_one_agent_changes_nothing_for_any(box, home):
    claude, copilot = registry.named("claude-code"), registry.named("copilot")
    claude.install(home)
    copilot.install(home)
    servers = box.user / ".copilot/mcp-config.json"
    servers.write_text(f"// mine\n{servers.read_text()}")

    assert "Nothing was changed" in box.run("uninstall", check=False).stderr
    assert claude.changes(home) == {}


def test_a_hook_that_follows_only_geminis_commands_is_widened(box, home):
    (path,) = gemini.install(home)
    settings = json.loads(wanted := path.read_text())
    settings["hooks"]["AfterTool"][0]["matcher"] = "run_shell_command"
    path.write_text(json.dumps(settings))

    assert check_wiring(gemini, home)[0] == "warning"
    gemini.install(home)
    assert path.read_text() == wanted


def test_install_names_the_other_agents_that_are_here_and_all_wires_them(box):
    for folder in (".codex/sessions", ".gemini/tmp"):
        (box.user / folder).mkdir(parents=True)
    alone = {"PATH": str(box.root)}

    assert "Also found Codex, Gemini CLI." in box.run("install", env=alone).stdout
    assert "Also found" not in box.run("install", "--agent", "all", env=alone).stdout
    assert [agent.name for agent in wired_agents()] == ["claude-code", "codex", "gemini"]


@pytest.mark.parametrize(("daemon", "terminal"), [("1", ""), ("", "1")])
def test_under_codexs_daemon_the_terminals_own_wish_counts(box, daemon, terminal):
    (client := box.root / "codex").symlink_to(shutil.which("cat"))
    payload = json.dumps({"session_id": "s", "cwd": str(box.project)})
    serving = (
        "import os, sys; os.system(sys.argv[1])",
        hook_command(box.home, "codex", "SessionStart"),
    )
    with (
        box.no_worker(),
        subprocess.Popen([client], stdin=subprocess.PIPE, env={"MEMLOG_DISABLE": terminal}),
    ):
        command = [sys.executable, "-c", *serving, "--managed-daemon"]
        subprocess.run(command, input=payload.encode(), env=box.env | {"MEMLOG_DISABLE": daemon})

    assert any(spool.read(path).event == "Disabled" for path in spool.waiting(box.home)) == bool(
        terminal
    )
