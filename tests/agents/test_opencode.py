"""OpenCode: the real client once, and made-up parts for what a script can't make it do."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from memlog.agents import registry
from memlog.agents.opencode.tools import tool_called
from memlog.events import SessionDelegated
from tests.agents.clients import OpenCode
from tests.agents.history import FAILING, FAILURE, check_recorded, check_told, earlier_work
from tests.agents.reading import read
from tests.rig.mock_api import call, say
from tests.sandbox import CHECKOUT


@pytest.mark.parametrize(
    ("version", "shell", "path", "task", "subagent"),
    [(1, "bash", "filePath", "task", "subagent_type"), (2, "shell", "path", "subagent", "agent")],
)
def test_the_real_client_is_told_and_recorded(box, version, shell, path, task, subagent):
    earlier_work(box)
    opencode, feed = OpenCode(box, version), str(box.project / "feed.py")

    requests = opencode.ask(
        "Link the sitemap from a feed",
        call(shell, {"command": FAILING}, "On it."),
        call(task, {"description": "Look", "prompt": "Look", subagent: "general"}),
        call("write", {path: feed, "content": "def render_feed():\n    return 1\n"}),
        say("The subagent is done."),
        call("memlog_search", {"query": "sitemap"}),
        call("edit", {path: feed, "oldString": "return 1", "newString": "return 2"}),
        call(shell, {"command": "rm feed.py"}),
        say("The feed is in place."),
    )
    opencode.ask("Make it Atom", say("It is Atom now."), options=("--continue", "--fork"))

    check_told(requests)
    check_recorded(
        box,
        "opencode",
        ["Link the sitemap from a feed", "Make it Atom"],
        [
            *(FAILURE, "Created feed.py (render_feed)", "Delegated: Look"),
            *("Changed render_feed in feed.py", "Stopped from trying to run rm feed.py"),
        ],
        ["On it.", "The feed is in place.", "It is Atom now."],
    )


def test_files_and_matches_are_read_without_opencodes_wrapping():
    def output_of(tool, output):
        return tool_called({"tool": tool, "state": {"status": "completed", "output": output}}, "")

    file = "<path>/a</path>\n<content>\n1: a = 1\n2: \n\n(End of file - total 2 lines)\n</content>"

    assert output_of("read", file).output == "a = 1"
    assert output_of("grep", "Found 1 matches\n/.env:\n  Line 3: A=b").output == "/.env:3: A=b"


def test_the_plugin_file_is_harmless_once_memlog_is_gone(box, home):
    (file,) = registry.named("opencode").install(home)
    moved = Path("moved.mjs")
    moved.write_text(file.read_text().replace(CHECKOUT.as_uri(), "file:///gone"))
    script = f'console.log(await (await import("./{moved}")).default.server({{}}))'

    assert subprocess.check_output(["node", "--input-type=module", "-e", script]) == b"{}\n"


def test_a_subagent_whose_parent_is_gone_keeps_its_calls(tmp_path):
    shell = {"type": "tool", "id": "c", "name": "shell", "state": {"status": "completed"}}
    answer = {"time": {"completed": 9}, "content": [{"type": "text", "text": "Done"}, shell]}
    with closing(sqlite3.connect(tmp_path / "opencode.db")) as db, db:
        db.executescript(
            """CREATE TABLE project (id, worktree);
            CREATE TABLE session_v2 AS SELECT 'kid' id, 'gone' parent_id, '/blog' directory,
                'p' project_id, 'Look' title, '2' version, 1 time_created, 9 time_updated;
            CREATE TABLE session_message (id, session_id, type, seq, time_created, data)"""
        )
        row = "m", "kid", "assistant", 1, 1767607200000, json.dumps(answer)
        db.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)", row)

    called, delegated = read(registry.named("opencode"), tmp_path / "opencode.db")

    assert (called.session, called.body.action) == ("kid", "run")
    assert delegated.body == SessionDelegated("gone")
