"""The moments at which an agent can be told things, and whether a person reads its replies."""

import json
import os
import pty
import shlex
import subprocess
import sys
import tty

import pytest

from memlog.agents import registry
from memlog.agents.commands import hook_command
from memlog.agents.delivery import Delivery
from memlog.capture import spool
from memlog.events import SessionStarted
from tests.agents.reading import write
from tests.sandbox import eventually

COMMON = {"session_id": "s", "cwd": "/blog"}
PATCH = "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch"


def cue(agent, event, clues="", **fields):
    delivery = Delivery("1-a", agent, event, "/blog", clues, b"")
    return registry.named(agent).cue(delivery, COMMON | fields)


@pytest.mark.parametrize(
    ("agent", "event", "fields", "action", "outcome"),
    [
        ("claude-code", "PostToolUse", {"tool_name": "Read", "tool_response": {}}, "read", "ok"),
        ("claude-code", "PostToolUseFailure", {"tool_name": "Read", "error": ""}, "read", "failed"),
        ("codex", "PostToolUse", {"tool_name": "apply_patch", "tool_input": PATCH}, "edit", "ok"),
        ("gemini", "AfterTool", {"tool_name": "read_file"}, "read", "ok"),
        ("copilot", "PostToolUse", {"tool_name": "Write"}, "edit", "ok"),
        ("copilot", "PostToolUseFailure", {"tool_name": "Read", "error": "No"}, "read", "failed"),
    ],
)
def test_any_call_is_a_cue_that_names_its_file(agent, event, fields, action, outcome):
    given = {"tool_input": {"path" if agent == "copilot" else "file_path": "a.py"}}

    moment, called, *_ = cue(agent, event, **given | fields)

    assert (moment, called.body.action, called.body.outcome) == ("call", action, outcome)
    assert called.body.input["file_path"].endswith("a.py")


def test_codex_tells_no_hook_how_a_command_ended():
    given = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": "Error 3\n"}

    call = cue("codex", "PostToolUse", **given).event.body

    assert (call.input, call.output, call.outcome) == ({"command": "make"}, "Error 3", "unknown")


@pytest.mark.parametrize(
    ("clues", "attended"),
    [
        *(("cli", True), ("claude-vscode", True), ("remote\n1", True)),
        *(("", False), ("sdk-cli", False), ("sdk-py\n1", False), ("cli\n0", False)),
    ],
)
def test_claude_codes_variables_tell_whether_a_person_reads(clues, attended):
    assert cue("claude-code", "SessionStart", clues).attended is attended
    assert not cue("claude-code", "SubagentStart", clues).attended
    assert not cue("claude-code", "PostToolUse", clues, tool_name="Read", agent_id="a").attended


@pytest.mark.parametrize(
    ("header", "attended"),
    [
        ({"originator": "codex-tui", "source": "vscode", "thread_source": "user"}, True),
        ({"originator": "codex_exec", "source": "exec"}, False),
        ({"originator": "a_script", "source": "vscode"}, False),
        ({"originator": "Codex Desktop", "source": "vscode", "thread_source": "automation"}, False),
    ],
)
def test_codexs_header_tells_whether_a_person_reads(tmp_path, header, attended):
    path = write(tmp_path / "rollout.jsonl", [{"type": "session_meta", "payload": header}])

    assert cue("codex", "SessionStart", transcript_path=str(path)).attended is attended


@pytest.mark.parametrize(
    ("full_screen", "options", "attended"),
    [(True, [], True), (True, ["-p", "Hello"], False), (False, [], False)],
)
def test_geminis_terminal_and_arguments_tell_whether_a_person_reads(
    box, full_screen, options, attended
):
    keyboard, terminal = pty.openpty()
    if full_screen:
        tty.setraw(terminal)
    hook = f"echo {shlex.quote(json.dumps(COMMON))} | {hook_command(box.home, 'gemini', 'X')}"
    client = f"import os; os.login_tty({terminal}); os.system(os.environ['HOOK']); input()"
    with (
        box.no_worker(),
        subprocess.Popen(
            [sys.executable, "-c", client, *options],
            env=box.env | {"HOOK": f"{hook}\ntouch ran"},
            pass_fds=[terminal],
        ) as process,
    ):
        eventually((box.project / "ran").exists)
        (file,) = spool.waiting(box.home)
        # The shell that ran the hook would still be waiting for the answer.
        entrypoint, said, _, job = spool.read(file).surroundings
        found = cue("gemini", "SessionStart", f"{entrypoint}\n{said}\n{process.pid}\n{job}")
        process.kill()
    os.close(keyboard), os.close(terminal)

    assert found.attended is attended


@pytest.mark.parametrize(
    ("agent", "event", "record"),
    [
        ("gemini", "BeforeAgent", {"text": "Got it. Thanks for the additional context!"}),
        ("gemini", "BeforeAgent", {"$rewindTo": "m1"}),
        (
            "copilot",
            "UserPromptSubmit",
            {"type": "session.compaction_complete", "data": {"success": True}},
        ),
    ],
)
def test_the_first_hook_after_a_compaction_starts_afresh(tmp_path, agent, event, record):
    path, line = tmp_path / "chat.jsonl", json.dumps(record, separators=(",", ":"))

    def after(text):
        with path.open("a") as file:
            print(text, file=file)
        return cue(agent, event, prompt="Go on", transcript_path=str(path))

    assert after("{}").moment == after(json.dumps({"quoted": line})).moment == "prompt"
    assert after(line).event.body == SessionStarted("compact")
    assert after("{}").moment == "prompt"
