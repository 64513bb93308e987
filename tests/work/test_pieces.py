import json

import pytest

from memlog.projections.rules import Commit, PullRequest
from memlog.records import curating

FAILS = "Exit code 1\nFAILED tests/test_pay.py::test_refund - assert 2 == 1\n1 failed, 4 passed"
LINK = "https://example.com/shop/shop/pull/48"


def titles(project, script):
    return [piece.title for piece in project.pieces(script)]


def test_a_piece_holds_all_that_came_of_one_request(project):
    script = project.session("fix/PAY-212-refunds").prompt("Customers are refunded twice, fix it")
    script.read("docs/pay.md").read("ledger.py", "def post(): ...").read("ledger.py")
    script.bash("pytest", error=FAILS).edit("tests/test_pay.py").edit("pay.py").edit("pay.py")
    script.bash("pytest", "5 passed in 1s")
    script.reply("The cause was a retried webhook. Refunds now carry an idempotency key.")
    script.prompt("ok").reply("Anything else?").prompt("commit it").commit("Refund once")
    script.bash("gh pr create -t 'Refund only once'", LINK).reply("Committed as `1a2b3c4`.")

    (piece,) = project.pieces(script)

    assert piece.title == "Customers are refunded twice, fix it"
    assert piece.outcome == "Opened PR #48: Refund only once. Refunds now carry an idempotency key."
    assert piece.why == "The cause was a retried webhook."
    assert piece.failures == ("Ran tests: 4 passed, 1 failed (test_refund)",)
    assert (piece.check.passed, piece.check.text) == (True, "Ran tests: 5 passed")
    assert piece.files_changed == ("pay.py", "tests/test_pay.py")
    assert piece.files_read == ("ledger.py", "docs/pay.md")
    assert piece.names["ledger.py"] == ("post",)
    assert (piece.branch, piece.tickets) == ("fix/PAY-212-refunds", ("PAY-212",))
    assert piece.commits == (Commit("Refund once", "", "1a2b3c4", piece.branch),)
    assert piece.pull_requests == (
        PullRequest("opened", 48, "Refund only once", LINK, "", piece.branch),
    )
    assert (piece.first_prompt, piece.last_prompt) == (1, 3)
    for query in ("PAY-212", "1a2b3c4", "PR 48"):
        assert project.box.json("search", query, "--type", "summary", "--mode", "keyword")[
            "results"
        ]


def test_a_long_session_lists_all_its_pieces_the_first_included(project):
    script = project.session()
    things = "feeds tags avatars drafts themes polls badges quotas exports imports".split()  # noqa: SIM905
    for thing in things:
        script.prompt(f"Add {thing}").edit(f"{thing}.py").reply(f"Added the {thing} module.")
        script.prompt("continue").edit(f"test_{thing}.py").reply("Done.")

    assert titles(project, script) == [f"Add {thing}" for thing in things]
    ((completed,),) = project.box.sql("SELECT completed FROM session_summaries")
    assert json.loads(completed) == [f"Add {each} → Added the {each} module." for each in things]


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        (
            "Implement the following plan:\n\n# Plan: Cache the feed\n\nIt is slow.",
            "Cache the feed",
        ),
        ("/fix-issue 12", "Stop the feed timing out"),
        (
            'Traceback (most recent call last):\n  File "a.py"\nKeyError: 1',
            "Stop the feed timing out",
        ),
        ("ok, can you speed up @src/app/views/feed.py?", "Speed up feed.py"),
    ],
)
def test_the_title_comes_from_whoever_said_it_best(project, prompt, title):
    script = project.session().prompt(prompt).edit("feed.py").commit("Stop the feed timing out")

    assert project.account(script).title == title


def test_a_fix_that_the_user_rejects_is_not_the_outcome(project):
    script = project.session().prompt("Fix the flickering menu").edit("menu.js")
    script.reply("The cause was a missing key. Added a key to each row.")
    script.prompt("still flickers").edit("menu.css").reply("Removed the opacity transition.")

    (piece,) = project.pieces(script)

    assert (piece.outcome, piece.why) == ("Removed the opacity transition.", "")


def test_a_plan_on_paper_does_not_pass_for_the_work(project):
    script = project.session().prompt("Plan the billing rework").edit("plans/billing.md")
    script.reply("- Added a ledger table\n- Removed the nightly job")

    assert project.account(script).outcome.startswith("Changed only billing.md: ")


def test_a_turn_that_was_cut_off_claims_nothing(project):
    script = project.session().prompt("Port the parser").edit("parse.py")
    script.reply("The lexer is the problem. Let me rewrite it:")

    assert (
        project.account(script).outcome == "Changed parse.py. It had not finished when last seen."
    )


@pytest.mark.parametrize(
    ("first", "go_on", "second", "replies"),
    [
        (
            "Baue eine Suche für die Artikel ein",
            "ja, mach weiter",
            "Entferne bitte die alte Statistikseite aus dem Menü",
            ("Fertig! Die Suche findet jetzt Artikel nach Titel.", "Die Statistikseite ist weg."),
        ),
        (
            "给文章添加搜索功能",
            "继续",
            "删除统计页面",
            ("文章现在可以按标题搜索了。", "统计页面已经删除。"),
        ),
    ],
)
def test_structure_still_tells_in_another_language(project, first, go_on, second, replies):
    script = project.session().prompt(first).edit("search.py").reply(replies[0])
    script.prompt(go_on).edit("index.py").commit("Suche").prompt(second).edit("stats.py")
    script.bash("pytest", error=FAILS).reply(replies[1])

    one, other = project.pieces(script)

    assert (one.title, other.title, other.outcome) == (first, second, replies[1])
    assert one.files_changed == ("search.py", "index.py")
    assert project.open() == ["Fix the failing tests: test_refund"]


def test_correcting_a_summary_changes_only_that_part(project):
    script = project.session().prompt("Add comentz").read("b.py").edit("a.py")
    id_ = project.account(script.reply("We chose Markdown for comments. Added the form.")).id
    lists = "SELECT completed, learned, investigated FROM session_summaries"
    before = project.box.sql(lists)

    curating.correct(project.box.home, id_, "Add comments")

    assert project.account(script).title == "Add comments"
    assert project.box.sql(lists) == before
    assert "[]" not in before[0]

    curating.correct(project.box.home, id_, "Only sketched the form.", part="completed")

    (piece,) = project.pieces(script)
    assert (piece.title, piece.outcome) == ("Add comments", "Only sketched the form.")


def test_a_compactions_summary_names_work_that_no_prompt_does(project):
    summary = "Summary:\n1. Primary Request and Intent:\n   The user wants the feed cached. More."
    script = project.session()._record("user", summary, isCompactSummary=True)

    script.prompt("continue").edit("feed.py").reply("The feed is now cached for a minute.")

    assert titles(project, script) == ["The user wants the feed cached"]


def test_a_session_is_told_by_what_it_changed_and_not_by_the_talk_before(project):
    script = project.session().prompt("Why does the resume test hang?").read("resume_test.go")
    script.reply("The test is working correctly on this machine.")
    script.prompt("Detach the subprocess, then split the file in two").edit(
        "tty.py", "", "def detach(): ..."
    )

    assert project.account(script).outcome.startswith("Changed tty.py. Added function detach")


def test_an_amended_commit_takes_the_place_of_the_one_before(project):
    script = project.session().prompt("Round refunds").edit("pay.py").commit("WIP")
    script.bash("git commit --amend -m 'Round up'", "[main 9f8e7d6] Round up")

    assert [commit.subject for commit in project.account(script).commits] == ["Round up"]


def test_praise_is_no_objection_and_another_merge_is_other_work(project):
    script = project.session().prompt("Add CSV export").edit("r.py").reply("Added CSV export.")
    script.prompt("Great, that still works with filters.")
    script.prompt("Merge the dependabot update for vite").bash("gh pr merge --squash 77")

    assert project.pieces(script)[0].outcome == "Added CSV export."


@pytest.mark.parametrize(
    ("start", "edited_on", "end", "branch"),
    [
        ("main", "docs/tides", "main", "docs/tides"),
        ("fix/maps", "docs/tides", "fix/maps", "docs/tides"),
        ("docs/tides", "docs/tides", "main", "docs/tides"),
        ("main", "main", "docs/tides", "docs/tides"),
    ],
)
def test_a_piece_belongs_to_the_branch_that_has_its_edits(project, start, edited_on, end, branch):
    script = project.session(start).prompt("Explain the tide tables")
    script.on(edited_on).edit("tides.py").on(end).reply("The tables now have a legend.")

    assert [piece.branch for piece in project.pieces(script)] == [branch]


@pytest.mark.parametrize(
    ("opening", "why"),
    [
        (
            "The nightly import is slow because it opens the same file,\n"
            "`harbours/all.csv`, once for each of the rows that it reads and\n"
            "**never** closes any of them.",
            "The nightly import is slow because it opens the same file, `harbours/all.csv`, once"
            " for each of the rows that it reads and never closes any of them.",
        ),
        ("This document is a survey of the importer. It does not alter the code.", ""),
    ],
)
def test_a_plan_gives_its_reason_in_whole_sentences_and_a_report_gives_none(project, opening, why):
    script = project.session().prompt("Speed up the harbour import")
    script.plan(f"# Harbour import\n\n## Context\n\n{opening}\n").edit("harbours.py")

    assert [piece.why for piece in project.pieces(script)] == [why]


@pytest.mark.parametrize("notice", ["Operation stopped by hook:", "Stop hook feedback:\n"])
def test_what_a_hook_says_in_the_users_name_is_no_request(project, notice):
    script = project.session().prompt(f"{notice} The ledger is locked")
    script.prompt("Add a legend to the tide tables").edit("tides.py")

    assert [piece.asked for piece in project.pieces(script)] == ["Add a legend to the tide tables"]


def test_the_fields_of_a_commit_message_are_no_reason(project):
    script = project.session().prompt("Explain the tide tables").edit("tides.py")
    script.commit("Add a legend", "Component: charts")

    assert [piece.why for piece in project.pieces(script)] == [""]


def test_a_long_lead_in_is_not_quoted_without_its_list(project):
    script = project.session().prompt("Explain the tide tables").edit("tides.py")
    lead_in = "The tide tables of every harbour now come with a small legend that explains:"
    script.reply(f"{lead_in}\n\n- spring tides\n- neap tides")

    assert project.pieces(script)[0].outcome == f"{lead_in} spring tides; neap tides."
