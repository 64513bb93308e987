"""Copilot CLI: the real client once, and made-up records for what a script can't make it do."""

import json

import pytest

from memlog.agents import registry
from memlog.agents.config_files import apply
from memlog.agents.reader import Cursor
from memlog.events import CallRefused, Edit, PromptSubmitted
from memlog.jsonl import Tally
from tests.agents.clients import Copilot
from tests.agents.history import FAILING, FAILURE, check_recorded, check_told, earlier_work
from tests.rig.mock_api import call, say

copilot = registry.named("copilot")


def test_the_real_client_is_told_and_recorded(box):
    earlier_work(box)
    feed = str(box.project / "feed.py")
    subagent = {
        "name": "x",
        "description": "Look",
        "prompt": "Look",
        "agent_type": "general-purpose",
    }

    requests = Copilot(box).ask(
        "Link the sitemap from a feed",
        call("bash", {"command": FAILING, "description": ""}, "On it."),
        call("task", subagent | {"mode": "sync"}),
        call("create", {"path": feed, "file_text": "def render_feed():\n    return 1\n"}),
        say("The subagent is done."),
        call("memlog-search", {"query": "sitemap"}),
        call("edit", {"path": feed, "old_str": "return 1", "new_str": "return 2"}),
        call("bash", {"command": "rm feed.py", "description": ""}),
        say("The feed is in place."),
    )

    check_told(requests)
    assert "hold the memory of earlier sessions" in requests[0].text
    check_recorded(
        box,
        "copilot",
        ["Link the sitemap from a feed"],
        [
            *(FAILURE, "Created feed.py (render_feed)", "Delegated: Look"),
            *("Changed render_feed in feed.py", "Stopped from trying to run rm feed.py"),
        ],
        ["On it.", "The feed is in place."],
    )


def read(box, *records, cursor=None):
    start = {"sessionId": "s", "copilotVersion": "1", "context": {"cwd": "/blog", "branch": "a"}}
    path, tally = box.root / "events.jsonl", Tally()
    lines = (
        json.dumps({"type": kind, "data": data, "id": f"e{n}", "timestamp": "2026-01-01T00:00:00Z"})
        for n, (kind, data) in enumerate((("session.start", start), *records))
    )
    path.write_text("\ufeff" + "\r\n\r\n".join(lines) + '\r\n{"type": "torn', "utf-8")
    bodies = [event.body for event in copilot.read_transcript(path, cursor or Cursor(), tally)]
    assert tally.unreadable == 1
    return bodies


def ran(tool, arguments, **result):
    return (
        ("tool.execution_start", {"toolCallId": "c", "toolName": tool, "arguments": arguments}),
        ("tool.execution_complete", {"toolCallId": "c", "success": "result" in result, **result}),
    )


@pytest.mark.parametrize(
    ("name", "path"),
    [("b.py", "/blog/b.py"), ("/srv/b.py", "/srv/b.py"), ("C:\\blog\\b.py", "C:\\blog\\b.py")],
)
def test_a_patchs_paths_count_from_the_folder_unless_they_are_absolute(box, name, path):
    patch = f"*** Update File: {name}.old\n*** Move to: {name}\n@@ def f():\n-a\n+b\n*** End Patch"

    (moved,) = read(box, *ran("apply_patch", patch, result={}))

    assert moved.edits == (Edit(path, "@@ def f():\n-a\n+b"), Edit(f"{path}.old", "", "deleted"))


def test_a_slow_command_gets_its_outcome_when_it_is_asked_after(box):
    running = "<command with shellId: 7 is still running after 30 seconds. Use read_bash.>"
    ended = "1 failed\n<shellId: 7 completed with exit code 1>"

    command, update = read(
        box,
        *ran("bash", {"command": "make test"}, result={"content": f"collecting\n{running}"}),
        *ran("read_bash", {"shellId": "7"}, result={"content": ended}),
    )

    assert (command.outcome, command.output) == ("unknown", "collecting")
    assert (update.inputs, update.outcome, update.output) == (("copilot:e2",), "failed", "1 failed")


def test_a_read_that_resumes_knows_the_branch_and_the_commands_still_running(box):
    prompt, cursor = ("user.message", {"content": "Go on"}), Cursor()
    started = {"content": "<command started in background with shellId: 3>"}
    so_far = (
        ("session.context_changed", {"branch": "b"}),
        *(prompt, *ran("bash", {"command": "make"}, result=started), prompt),
    )
    read(box, *so_far, cursor=cursor)
    ended = ran("read_bash", {"shellId": "3"}, result={"content": "<exited with exit code 2>"})

    *_, branch, update = read(box, *so_far, prompt, *ended, cursor=cursor)

    assert (branch.branch, update.outcome) == ("b", "failed")


def test_only_what_a_person_typed_is_taken_for_their_words(box):
    refusal = "The user rejected this tool call. User feedback: Use pnpm"

    *_, prompt, _, refused, said = found = read(
        box,
        ("user.message", {"content": "A skill's text", "source": "skill-pdf"}),
        ("user.message", {"content": "Go on", "isAutopilotContinuation": True}),
        ("user.message", {"content": "Also the docs", "delivery": "steering"}),
        *ran("bash", {"command": "npm i"}, error={"code": "rejected", "message": refusal}),
    )

    assert [body for body in found if isinstance(body, PromptSubmitted)] == [prompt]
    assert prompt == PromptSubmitted(text="Also the docs", via="transcript", mid_turn=True)
    assert refused.outcome == "declined"
    assert said == CallRefused(inputs=("copilot:e5",), text="Use pnpm")


def test_uninstall_leaves_the_users_servers(box, home):
    config = box.user / ".copilot/mcp-config.json"
    config.parent.mkdir()
    config.write_text(theirs := '{"mcpServers": {"docs": {"command": "d"}}}')

    copilot.install(home)
    assert copilot.install(home) == []
    apply(copilot.changes(None))

    assert json.loads(config.read_text()) == json.loads(theirs)
    assert list((config.parent / "hooks").iterdir()) == []
