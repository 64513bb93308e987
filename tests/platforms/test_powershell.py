"""The hook's command for Windows, in PowerShell 7 on Linux."""

import json
import subprocess
import sys

import pytest

from memlog.agents import commands
from memlog.capture import spool
from tests.platforms import TOOLS
from tests.sandbox import Sandbox
from tests.scripts import Script


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    monkeypatch.setattr(commands, "WINDOWS", True)


def run(box, command, payload):
    _, *arguments = commands.as_run(command)
    env = {name: value for name, value in box.env.items() if name != "MEMLOG_HOME"}
    env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    env["DOTNET_ROOT"] = str(TOOLS / "linux/lib/dotnet")
    pwsh = TOOLS / "linux/bin/pwsh"
    return subprocess.run([pwsh, *arguments], input=payload, capture_output=True, env=env)


def test_the_payload_and_the_answer_pass_whole_to_a_home_with_an_awkward_name(tmp_path):
    with Sandbox(tmp_path, home_name="José's ‘files’ $HOME `x") as box, box.no_worker():
        Script(box.project).prompt("Add a 日本語 sitemap").edit("map.py").reply("Done").store(box)
        start, prompt = Script(box.project).prompt("¿Qué tal? 日本語").payloads
        typed = json.dumps(prompt, ensure_ascii=False).encode()

        answer = run(
            box,
            commands.hook_command(box.home, "codex", "SessionStart"),
            json.dumps(start).encode(),
        )
        run(box, commands.hook_command(box.home, "codex", "UserPromptSubmit"), typed)

        assert "日本語" in json.loads(answer.stdout)["hookSpecificOutput"]["additionalContext"]
        assert spool.read(spool.waiting(box.home)[-1]).payload == typed


def test_it_is_harmless_once_python_is_gone(box):
    command = commands.hook_command(box.home, "gemini", "BeforeAgent")

    done = run(box, command.replace(sys.executable, "/gone"), b"{}")

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
