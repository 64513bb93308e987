"""The real clients, wired by `memlog install`, against scripted models."""

import json
import re
import subprocess

import pytest

from memlog.capture.gate import open_gate
from memlog.events import MemoryRemembered, new_event
from memlog.recall.context.lines import MAX_TOKENS
from tests.agents.clients import Codex, Gemini
from tests.agents.models import Step

PATCH = """*** Begin Patch
*** Add File: feed.py
+def render_feed():
+    return "<rss/>"
*** End Patch
"""
FAILING = "echo 'error: no such table: posts'; exit 3"


@pytest.fixture(autouse=True)
def repository(box):
    subprocess.run(["git", "init", "--quiet"], check=True)
    box.start_worker()


@pytest.fixture
def codex(box):
    client = Codex(box)
    client.trust_hooks()
    return client


def script(**calls):
    """Codex's newer models call tools from JavaScript."""
    lines = (f"text(await tools.{tool}({json.dumps(given)}));" for tool, given in calls.items())
    return Step(tool="exec", arguments="\n".join(lines))


def recorded(box, agent):
    """The titles of each kind of record, to which an import of the same sessions adds none."""
    box.run("catch-up", check=False)  # there is no embedding model
    assert box.json("import")["new"] == 0
    return [
        [
            title
            for (title,) in box.sql(f"SELECT title FROM {table} WHERE agent = ? ORDER BY at", agent)
        ]
        for table in ("user_prompts", "observations", "replies")
    ]


def test_what_one_agent_did_is_in_the_next_context_of_the_other(box, codex):
    gemini = Gemini(box)

    by_codex = codex.ask(
        "Add an RSS feed",
        script(apply_patch=PATCH, exec_command={"cmd": FAILING})._replace(text="On it."),
        script(mcp__memlog__search={"query": "feed"}),
        Step("The feed is in place."),
    )
    by_gemini = gemini.ask(
        "Make it Atom",
        Step("Looking.", "mcp_memlog_search", {"query": "feed"}),
        Step(tool="write_file", arguments={"file_path": "atom.py", "content": "def atom(): ...\n"}),
        Step(tool="run_shell_command", arguments={"command": FAILING}),
        Step("It is Atom now."),
    )
    (next_by_codex,) = codex.ask("Where were we?", Step("At the feed."))

    assert "codex) Add an RSS feed" in json.dumps(by_gemini[0])
    assert "The feed is in place." in json.dumps(by_gemini[0])
    assert "gemini) Make it Atom" in json.dumps(next_by_codex)
    assert "It is Atom now." in json.dumps(next_by_codex)

    assert "Add an RSS feed" in json.dumps(by_codex[2]["input"][-1])  # the search's answer
    assert "mcp_memlog_get_observations" in json.dumps(by_gemini[0]["tools"])
    assert "render_feed" in json.dumps(by_gemini[1]["contents"][-1])

    failure = f"{FAILING} failed: error: no such table: posts"
    assert recorded(box, "codex") == [
        ["Add an RSS feed", "Where were we?"],
        ["Created feed.py (render_feed)", failure],
        ["On it.", "The feed is in place.", "At the feed."],
    ]
    assert recorded(box, "gemini") == [
        ["Make it Atom"],
        ["Created atom.py (atom)", failure],
        ["Looking.", "It is Atom now."],
    ]
    assert box.sql("SELECT count(*), count(DISTINCT project) FROM sdk_sessions") == [(3, 1)]
    assert "memlog-context" not in box.run("export").stdout


def test_codex_calls_made_without_a_script_are_recorded_once(box, codex):
    slow = {"cmd": "sleep 1; cat feed.py", "yield_time_ms": 250}
    codex.ask(
        "Add an RSS feed",
        Step(tool="apply_patch", arguments=PATCH),
        Step(
            tool="apply_patch", arguments="*** Begin Patch\n*** Delete File: no.py\n*** End Patch"
        ),
        Step(tool="exec_command", arguments=slow),
        Step(tool="exec_command", arguments={"cmd": "sleep 2; memlog search --help"}),
        Step("Done."),
        options=("--model", "gpt-5.5"),
    )

    assert recorded(box, "codex")[1] == [
        "Created feed.py (render_feed)",
        "Could not edit no.py",
        "Read feed.py (render_feed)",
    ]


def test_a_codex_session_that_keeps_no_transcript_is_recorded_by_its_hooks(box, codex):
    codex.ask("Add a feed", script(apply_patch=PATCH), Step("Done."), options=("--ephemeral",))

    assert recorded(box, "codex") == [["Add a feed"], ["Created feed.py (render_feed)"], ["Done."]]


def test_codex_is_given_the_longest_context_whole(box, codex):
    box.configure(CONTEXT_TOKENS=MAX_TOKENS, LESSONS=False)
    facts = (
        MemoryRemembered(name=f"fact {n}", value="plain words " * 8, category="fact", author="user")
        for n in range(100)
    )
    with open_gate(box.home) as gate:
        gate.record(*map(new_event, facts))
    listed = re.findall(r"fact \d+:", box.run("context").stdout)

    (request,) = codex.ask("Hello", Step("Hello."))

    assert 50 < len(listed) < 100
    assert re.findall(r"fact \d+:", json.dumps(request)) == listed
