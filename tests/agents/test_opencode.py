"""OpenCode: the real client once, and made-up parts for what a script can't make it do."""

import subprocess
from pathlib import Path

from memlog.agents import registry
from memlog.agents.opencode.tools import tool_called
from tests.agents.clients import OpenCode
from tests.agents.history import FAILING, FAILURE, check_recorded, check_told, earlier_work
from tests.rig.mock_api import call, say
from tests.sandbox import CHECKOUT


def test_the_real_client_is_told_and_recorded(box):
    earlier_work(box)
    opencode, feed = OpenCode(box), str(box.project / "feed.py")

    requests = opencode.ask(
        "Link the sitemap from a feed",
        call("bash", {"command": FAILING}, "On it."),
        call("task", {"description": "Look", "prompt": "Look", "subagent_type": "general"}),
        call("write", {"filePath": feed, "content": "def render_feed():\n    return 1\n"}),
        say("The subagent is done."),
        call("memlog_search", {"query": "sitemap"}),
        call("edit", {"filePath": feed, "oldString": "return 1", "newString": "return 2"}),
        call("bash", {"command": "rm feed.py"}),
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
    script = f'console.log(await (await import("./{moved}")).memlog({{}}))'

    assert subprocess.check_output(["node", "--input-type=module", "-e", script]) == b"{}\n"
