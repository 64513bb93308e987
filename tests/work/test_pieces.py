"""Pieces of work, and their titles, tickets and steps."""

import json

import pytest

from tests.context.telling import context, id_of
from tests.scripts import Script


def of_pieces(box, field):
    pieces = box.sql("SELECT whole FROM pieces ORDER BY first_at")
    return [json.loads(whole).get(field) for (whole,) in pieces]


def committed(script, subject):
    return script.bash(
        f"git commit -m '{subject}'", f"[{script.branch or 'main'} 1a2b3c4] {subject}"
    )


def test_turns_belong_together_until_the_work_is_shipped_or_moves_on(box):
    script = Script(box.project).prompt("Add tags to the posts of the blog").edit("tags.py")
    script.reply("Added.").prompt("They should be in lower case, always").edit("tags.py")
    committed(script.reply("Done.").prompt("commit"), "Add tags").reply("Committed.")
    script.prompt("Now make the feed show ten posts").edit("feed.py").reply("It does.").store(box)

    assert of_pieces(box, "title") == ["Add tags", "Now make the feed show ten posts"]
    assert of_pieces(box, "last_prompt") == [3, 4]


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("$ make\ncc -o a.o a.c\na.c:3: error: x\n\nWhy does this fail?", "Why does this fail?"),
        ("<wrapper>\nYou run in an app.\n</wrapper>\n\nAdd the header", "Add the header"),
        ("Build this spec.\n\n# Faster start\n\nSoon.", "Build this spec: Faster start"),
        ("Build this.\n\n# Start in half the time\n\nSoon.", "Start in half the time"),
        ("Do these:\n- add the header\n- and more", "Do these: add the header"),
        ("continue", "Changed a.c"),
        ("$ make\nBuilding it all...\n\nIt stops early", "It stops early"),
        ("dev@box:~/blog$ make\nmake: *** [all] Error 2", "The header was missing"),
        (
            "Implement the following plan:\n\n# Store prices in cents\n\nSoon.",
            "Store prices in cents",
        ),
    ],
)
def test_a_title_is_never_a_pasted_log(box, prompt, title):
    Script(box.project).prompt(prompt).edit("a.c").reply("The header was missing.").store(box)

    assert of_pieces(box, "title") == [title]


LONG = "The redirect is now checked, " + "and more, " * 40 + "and that is all."


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (f"All tests pass.\n\n{LONG}\n\nMore.", f"All tests pass. {LONG}"),
        (f"Done.\n\n**1. Removed it.** {LONG}", f"Done. 1. Removed it. {LONG}"),
        ("Done.\n\n```\n" + "x" * 780 + "\n```\n\n| What | Where |\n|---|---|\n| a | b |", "Done."),
    ],
)
def test_an_outcome_is_whole_sentences_that_say_something(box, reply, outcome):
    Script(box.project).prompt("Check the redirect").edit("a.c").reply(reply).store(box)

    assert of_pieces(box, "outcome") == [outcome]


def test_a_sessions_own_name_comes_first(box):
    script = committed(Script(box.project).prompt("Add tags").edit("tags.py"), "Add tags")
    for name in ("Taxonomi", "Taxonomy"):
        script.records.append({"type": "custom-title", "customTitle": name, "sessionId": script.id})
    script.store(box)

    assert box.sql("SELECT request FROM session_summaries") == [("Taxonomy",)]


def test_a_ticket_is_a_key_that_branches_or_commits_use(box):
    script = Script(box.project).on("fix/PAY-212").prompt("PAY-212 needs UTF-8, SHA-256 and GPT-4")
    committed(script.edit("pay.py"), "Read UTF-8 receipts").store(box)

    assert of_pieces(box, "tickets") == [["PAY-212"]]


@pytest.mark.parametrize(
    ("reply", "steps"),
    [
        ("Done.\n\n## Next steps\n1. Add tax\n   - soon\n2. ✅ Test\n\nBye.", ["Add tax"]),
        ("Done.\n\n**Next step:** add tax.", ["add tax."]),
        ("It works. Next: add tax.", ["add tax."]),
        ("We still need to add tax. The next step would be hard.", []),
        ("Done.\n\n**Next steps:** None, all done.", []),
        ("```\nTODO: add tax\n```", []),
    ],
)
def test_steps_are_what_the_agent_labels_so(box, reply, steps):
    Script(box.project).prompt("Go").edit("a.py").reply(reply).store(box)

    assert box.sql("SELECT next_steps FROM session_summaries") == [(json.dumps(steps),)]


def test_a_plan_that_was_carried_out_on_another_branch_is_not_told_as_the_last_word(box):
    script = Script(box.project).on("main").prompt("Plan the tax for the shop").edit("plan.md")
    script.reply("The plan is ready.").on("tax").prompt("Now build all of that plan, please")
    committed(script.edit("tax.py"), "Charge VAT").reply("Built.").store(box)

    told = context(box, branch="main")

    assert "That session then worked on tax: Charge VAT" in told
    assert "The plan is ready" not in told


def test_only_the_latest_work_of_a_branch_has_steps(box):
    for branch, step in (("main", "Paint"), ("tax", "Count"), ("main", "Varnish")):
        script = Script(box.project).on(branch).prompt("Go").edit("a.py")
        script.todos(pending=[step]).reply("So far so good.").store(box)

    told = context(box, branch="main")

    assert [step in told for step in ("Paint", "Count", "Varnish")] == [False, False, True]


@pytest.mark.parametrize("command", ["git merge main", "git merge --ff-only origin/tax"])
def test_bringing_a_branch_up_to_date_ends_none(box, command):
    for branch in ("main", "tax"):
        script = Script(box.project).on(branch).prompt("Go").edit("a.py")
        script.todos(pending=["Paint"]).reply("So far so good.").store(box)
    Script(box.project).on("tax").prompt("Catch up").bash(command, "Fast-forward").store(box)

    assert box.sql("SELECT branch FROM endings") == []
    assert "Paint" in context(box, branch="main")


def test_a_commit_does_not_make_failing_tests_pass(box):
    shown = "E   KeyError: 'tax'\n1 failed in 1s\n[main 1a2b3c4] Add tax"
    script = Script(box.project).prompt("Go").edit("a.py")
    script.bash("pytest -q | tail -3 && git commit -am 'Add tax'", shown).store(box)

    assert box.sql("SELECT verifies FROM observations WHERE action = 'run'") == [("",)]


def test_a_session_that_is_folded_turn_by_turn_is_as_a_replay_has_it(box):
    script = Script(box.project).prompt("Commit").bash("git commit -m Tax", "[tax 1a2b3c4] Tax")
    script.reply("Lesson (gotcha): Cents are lost.\nLesson (howto): Seed with make seed.")
    script.prompt("More").edit("a.py").reply("Done.").prompt("Why?").reply("So.").store(box)
    box.run("lessons", "keep", id_of(box, "Cents"))

    script.on("tax").prompt("Go on").reply("Gone on.").store(box)

    assert "tables: same" in box.run("replay", "--check", "tables").stdout


def test_a_recap_has_a_pull_request_once_and_unnamed_work_with_its_files(box):
    script = Script(box.project).on("tax").prompt("Add tax").edit("tax.py")
    committed(script, "Start on tax").bash(
        "gh pr create --title 'Charge VAT'", "https://github.com/acme/blog/pull/7"
    )
    script.reply("Up.").store(box)
    Script(box.project).on("feed").prompt("Shorten the feed").edit("feed.py").store(box)

    lines = box.run("recap", "--since", "2000-01-01").stdout.splitlines()

    assert [line for line in lines if line.startswith("- ")] == [
        "- PR #7 opened: Charge VAT",
        "- Shorten the feed — changed feed.py",
    ]


def test_a_handover_is_named_for_its_pull_request_and_not_for_a_later_fix(box):
    script = Script(box.project).on("tax").prompt("Add tax").edit("tax.py")
    script.bash("gh pr create --title 'Charge VAT'", "https://github.com/acme/blog/pull/7")
    committed(script, "Start on tax").reply("Up.").prompt("Why does the build of that fail now?")
    for name in "abcdefgh":
        script.edit(f"{name}.txt")
    committed(script, "Pin the versions").reply("Pinned.").store(box)

    assert box.run("handover").stdout.startswith("# Handover: Charge VAT\n")


def test_sessions_that_did_nothing_do_not_crowd_out_work(box):
    Script(box.project).prompt("Add tags").edit("tags.py").reply("Added.").store(box)
    for _ in range(12):
        Script(box.project).prompt("/status").store(box)

    assert "Add tags" in box.run("sessions", "-n", 3).stdout
    assert "Add tags" in box.run("handover").stdout
    assert "/status" not in context(box)
