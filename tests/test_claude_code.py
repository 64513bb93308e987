"""The real Claude Code, wired by `memlog install`, against a scripted model."""

import json
import re

import pytest

from memlog import clock
from tests.agents.clients import Codex
from tests.agents.models import Step
from tests.context.telling import learned
from tests.git import repository
from tests.rig.drive import run_session
from tests.rig.mock_api import call, say
from tests.sandbox import eventually
from tests.scripts import Script


@pytest.fixture
def session(box, claude, monkeypatch):
    monkeypatch.setenv("HOME", str(box.root))  # the rig wants a home other than its caller's
    box.run("install")
    passed = {name: value for name, value in box.env.items() if name.startswith(("MEMLOG_", "HF_"))}

    def run(prompt, script, allowed="Bash,Write", args=()):
        done = run_session(
            prompt,
            script,
            home=box.user,
            project=box.project,
            env=passed,
            args=["--allowedTools", allowed, *args],
            timeout=180,
        )
        assert not done.result["is_error"], done.stderr
        return done

    return run


def test_a_second_session_starts_with_what_the_first_left_open(box, session):
    first = session(
        "Add comments to the blog",
        [
            call(
                "Write",
                {
                    "file_path": str(box.project / "comments.py"),
                    "content": "class Comment:\n    pass\n",
                },
                "First the model.",
            ),
            call(
                "Bash",
                {"command": "python3 -c 'import missing_module'", "description": "Check imports"},
            ),
            say(
                "Added the model.\n\nNext steps:\n"
                "1. Add a moderation queue.\n2. Paginate the comments."
            ),
        ],
    )
    second = session("Where were we?", [say("Moderation.")])

    assert "<memlog-context>" not in first.requests[0].text
    assert "Add a moderation queue" in second.requests[0].text
    assert "Paginate the comments" in second.requests[0].text
    eventually(
        lambda: box.sql("SELECT count(*) FROM sdk_sessions WHERE status = 'completed'") == [(2,)]
    )
    box.run("import")
    assert box.sql("SELECT tool_name, outcome FROM observations ORDER BY at") == [
        ("Write", "ok"),
        ("Bash", "failed"),
    ]
    assert box.sql("SELECT content FROM user_prompts ORDER BY at") == [
        ("Add comments to the blog",),
        ("Where were we?",),
    ]
    assert box.sql("SELECT count(*) FROM replies") == [(3,)]
    assert [path.name for path in box.project.iterdir()] == ["comments.py"]


def test_the_agent_searches_through_mcp_and_is_told_what_fixed_an_error(box, session):
    run = call("Bash", {"command": "python3 check.py"})
    (box.project / "check.py").write_text("import feeds\n")
    session(
        "Make the check pass",
        [
            run,
            call("Write", {"file_path": str(box.project / "feeds.py"), "content": "ATOM = True\n"}),
            call("Bash", {"command": "python3 check.py"}),
            say("The syndication module was missing."),
        ],
    )
    (box.project / "feeds.py").unlink()

    def model(request):
        match len([m for m in request.body["messages"] if m["role"] == "assistant"]):
            case 0:
                return call("mcp__memlog__search", {"query": "syndication", "type": "reply"})
            case 1:
                return call(
                    "mcp__memlog__get_observations",
                    {"ids": re.findall(r"#(\d+) \S+ reply", request.text)},
                )
            case 2:
                return call("Bash", {"command": "python3 check.py"})
        return say("I see.")

    second = session("Check again", model, allowed="Bash,mcp__memlog")

    assert "    The syndication module was missing." in second.requests[2].text
    assert re.search(r"The same error came.*\n- #\d+ Created feeds.py", second.requests[3].text)
    assert box.sql("SELECT count(*) FROM observations WHERE tool_name LIKE '%memlog%'") == [(0,)]


def test_remember_and_recall_keep_shell_syntax_as_text(box, session):
    value = f"""say "hi" $(touch {box.root}/ran) `touch {box.root}/ran` 'ok'"""

    told = session(
        f'/remember "greeting" "{value}"',
        [
            call("mcp__memlog__remember", {"key": "greeting", "value": value, "author": "user"}),
            say("Saved."),
        ],
        allowed="Read",
    )
    asked = session(
        '/recall "greeting"',
        [call("mcp__memlog__recall", {"key": "greeting"}), say("Here.")],
        allowed="Read",
    )

    assert value in told.requests[0].text
    assert f"noted by the user):\n{value}" in asked.requests[1].text
    assert box.sql("SELECT key, value, project, author FROM memories") == [
        ("greeting", value, "blog", "user")
    ]
    assert not (box.root / "ran").exists()


def test_each_moment_reaches_the_model(box, session):
    (box.project / "webhook.py").touch()
    earlier = Script(box.project).prompt("Make the payment webhook idempotent").edit("webhook.py")
    earlier.reply("The handler now skips event ids that it has seen.").store(box)
    rule = "Write migrations by hand"
    photos = Script(box.project).prompt("Resize the product photos")
    photos.reply(f"Done.\n\nLesson (preference): {rule}.").store(box)
    box.start_worker()
    goal = "Let the payment webhook handle refunds"
    task = {
        "description": "Look",
        "prompt": "Find the callers.",
        "subagent_type": "general-purpose",
    }
    plan = {"subject": "Store the refund id", "description": "In the payments table."}

    def model(request):
        turns = len([m for m in request.body["messages"] if m["role"] == "assistant"])
        if goal not in request.text or turns > 1:
            return say("There are two callers.")
        return call("Agent", task) if turns else call("TaskCreate", plan)

    related = session(goal, model, allowed="Agent,TaskCreate")
    unrelated = session("Write a haiku about the sea", [say("Waves.")])
    resume = ["--resume", related.result["session_id"]]
    session("/compact", lambda request: say("<summary>We talked.</summary>"), args=resume)
    compacted = session("Go on", [say("Going.")], args=resume)

    assert all(told in related.requests[0].text for told in (rule, "skips event ids"))
    subagent = next(r.text for r in related.requests if goal not in r.text and "callers" in r.text)
    assert rule in subagent
    assert rule in unrelated.requests[0].text
    assert "quotations of earlier work" not in unrelated.requests[0].text
    assert re.search(
        rf"This session so far\n.*{goal}(?s:.*)Open: \S+ Store the refund id",
        compacted.requests[0].text,
    )


def test_a_lesson_reaches_the_next_session_at_a_prompt_a_file_and_an_error(box, session):
    repository(box.project, refunds="")
    failing = "echo 'Error: listen EADDRINUSE: address already in use'; exit 1"
    reply = """Done.

Lesson (decision): The database numbers invoices, since workers raced. When: invoice numbers.
Lesson (gotcha): refunds.py must stay idempotent, since the bank retries.
Lesson (gotcha): Stop the old container first. When: `EADDRINUSE: address already in use`."""
    session("Look around", [say(reply)])
    later = clock.to_iso(clock.now())  # so that the start has no room for those
    learned(
        box, *(f"gotcha: Flange{n} needs gasket{n} tightened." for n in range(150)), start=later
    )
    box.start_worker()
    prompt = "Let invoice numbers restart each year"
    path = str(box.project / "refunds.py")

    steps = [call("Read", {"file_path": path}), call("Bash", {"command": failing}), say("Done.")]
    by_claude = [each.text for each in session(prompt, steps, allowed="Bash,Read").requests]
    codex = Codex(box)
    codex.trust_hooks()
    steps = [Step(tool="exec_command", arguments={"cmd": c}) for c in ("cat refunds.py", failing)]
    by_codex = [
        json.dumps(each)
        for each in codex.ask(prompt, *steps, Step("Done."), options=("--model", "gpt-5.5"))
    ]

    for requests in (by_claude, by_codex):
        told = [
            [words in text for words in ("raced", "bank retries", "old container")]
            for text in requests
        ]
        assert told == [[True, False, False], [True, True, False], [True, True, True]]
        assert "Lesson (KIND)" not in requests[0]  # a program reads their replies
