"""`sessions`, `recap`, `handover` and `file`."""

from datetime import timedelta

import pytest

from memlog import access, clock
from memlog.errors import MemlogError
from memlog.recall.records.files import file_history
from memlog.recall.records.handover import handover
from memlog.recall.records.listing import SessionQuery
from memlog.recall.records.markdown import code, plain
from memlog.recall.records.recap import recap
from memlog.recall.records.rendering import history_of_file
from memlog.recall.search.sessions import find_sessions
from tests.scripts import Script

BRANCH = "fix/PAY-212-refunds"


def days_ago(days):
    day = clock.local_date(clock.now()) - timedelta(days)
    return clock.span_of(day, day)[0]


@pytest.fixture(autouse=True)
def history(box):
    feed = (
        Script(box.project, "feed-1", clock.to_iso(days_ago(9)))
        .on("main")
        .prompt("Add an RSS feed")
    )
    feed.read("pay.py").edit("feed.py").reply("The feed is served at /rss.").store(box)
    refunds = Script(box.project, "refunds-2", clock.to_iso(days_ago(3) + clock.HOUR))
    refunds.on(BRANCH).prompt("Stop refunding twice").edit("pay.py")
    refunds.bash("make migrate", error="Exit code 2\nerror: relation refunds already exists")
    refunds.bash("uv run pytest -q", "12 passed in 1s")
    refunds.bash(
        'git commit -m "Make refunds idempotent"', f"[{BRANCH} 1a2b3c4] Make refunds idempotent"
    )
    refunds.bash('gh pr create --title "Refund once"', "https://github.com/acme/blog/pull/48")
    refunds.todos(pending=["Backfill the old refunds"])
    refunds.reply(
        "Refunds happen once.\n\nLesson (decision): Use a unique key, since locks time out.\n"
        "Lesson (gotcha): The refund's row already exists on a retry."
    )
    refunds.store(box)
    shop = Script(box.root / "shop", "shop-3", clock.to_iso(days_ago(3) + 2 * clock.HOUR))
    shop.prompt("Add vouchers").edit("cart.py").store(box)


def test_sessions_come_newest_first_with_the_command_that_reopens_each(box):
    newest, oldest = box.json("sessions")["sessions"]

    assert box.sql("SELECT session_id FROM session_summaries WHERE id = ?", newest["id"]) == [
        ("refunds-2",)
    ]
    assert [newest[name] for name in ("project", "agent", "branch", "resume")] == [
        *("blog", "claude-code", BRANCH, "claude --resume refunds-2")
    ]
    assert (oldest["title"], "/rss" in oldest["outcome"]) == ("Add an RSS feed", True)
    assert (
        f"cd {box.root / 'shop'} && claude --resume shop-3"
        in box.run("sessions", "-p", "shop").stdout
    )


def test_each_filter_chooses_its_sessions(box):
    def found(text="", **filters):
        query = SessionQuery(project="blog", **filters)
        return [each.session_id for each in find_sessions(box.home, text, query).sessions]

    for filters in (
        {"since": days_ago(4)},
        {"branch": BRANCH},
        {"pr": "48"},
        {"pr": "https://github.com/acme/blog/pull/48/files"},
        {"ticket": "pay-212"},
        {"limit": 1},
    ):
        assert found(**filters) == ["refunds-2"], filters
    assert found(until=days_ago(4)) == found(file="feed.py") == found("rss") == ["feed-1"]
    assert found(agent="codex") == found("rss", branch=BRANCH) == []
    with pytest.raises(MemlogError, match="not a pull request"):
        found(pr="latest")


def test_a_recap_begins_at_the_last_working_day_and_goes_by_project_and_branch(box):
    text = box.run("recap", "--all-projects").stdout

    assert text.index(f"## blog, {BRANCH}") < text.index("## shop")
    for said in (
        "PR #48 opened",
        "unique key",
        "**Open**\n- Backfill the old refunds",
        "Add vouchers",
    ):
        assert said in text
    assert "RSS" not in text
    earlier = access.read(box.home, lambda db: recap(db, "blog", since=0, until=days_ago(4)))
    assert [item.text for group in earlier.groups for item in group.done] == ["Add an RSS feed"]
    assert "No work" in access.read(box.home, lambda db: recap(db, since=days_ago(0))).markdown


def test_a_handover_has_all_that_is_needed_to_carry_on(box):
    text = box.run("handover", "ref").stdout
    sections = {part.split("\n")[0]: part for part in text.split("\n## ")}

    for heading, said in {
        "Goal": "Stop refunding twice",
        "State": "PR #48 was opened",
        "Open steps": "Backfill the old refunds",
        "Decisions": "unique key",
        "Traps and dead ends": "already exists",
        "Files changed": "`pay.py`",
        "Checks that worked": "`uv run pytest -q`",
    }.items():
        assert said in sections[heading]
    last, of_branch = access.read(
        box.home, lambda db: [handover(db, project="blog", branch=each) for each in ("", "main")]
    )
    assert last.markdown == text.strip()
    assert of_branch.files_changed == ("feed.py",)


def test_a_handover_says_what_came_after_the_last_check_and_the_last_commit(box):
    def state(script):
        script.store(box)
        return access.read(box.home, lambda db: handover(db, script.id)).state

    def checked():
        return Script(box.project).prompt("Add tags").edit("tags.py").bash("pytest", "3 passed")

    def committed():
        return checked().bash("git commit -m 'Add tags'", "[main 1a2b3c4] Add tags")

    check, commit = "Last check: Ran tests: 3 passed", "Last commit: 1a2b3c4 Add tags"
    loose = "No commit of the last changes is recorded."
    later = "Now make the feed page show ten posts at a time"
    assert state(checked()) == [loose, check]
    assert state(committed().read("tags.py")) == [commit, check]
    assert state(committed().edit("tags.py")) == [loose]
    assert state(committed().reply("").prompt(later).edit("feed.py")) == [loose]


def test_a_handover_has_the_goal_that_it_is_named_after(box):
    script = Script(box.project).prompt("Which database does the blog use?").reply("SQLite.")
    script.prompt("Add a tag cloud to the sidebar").edit("tags.py").edit("side.py").store(box)

    made = access.read(box.home, lambda db: handover(db, script.id))

    assert made.title == made.goal == "Add a tag cloud to the sidebar"


def test_a_recap_takes_its_first_day_from_its_own_project_and_branch(box):
    of_branch, of_nothing = access.read(
        box.home, lambda db: [recap(db, "blog", branch="main"), recap(db, folder=str(box.root))]
    )

    assert "Add an RSS feed" in of_branch.markdown
    assert (of_nothing.groups, of_nothing.since) == ([], clock.to_iso(days_ago(1)))


def test_a_files_history_is_never_that_of_a_namesake(box):
    def changed(path, folder=""):
        visits = access.read(box.home, lambda db: file_history(db, path, "blog", str(folder)))
        return [each.files_modified for visit in visits for each in visit.observations]

    script = Script(box.project).prompt("Tidy up").edit("api/index.ts").edit("web/index.ts")
    script.edit("docs/README.md").edit("shop/feed.py").store(box)
    (box.project / "README.md").touch()

    with pytest.raises(MemlogError, match=r"2 files end with .*api/index.ts, web/index.ts"):
        changed("index.ts")
    assert changed("index.ts", box.project / "web") == changed("web/index.ts") == [["web/index.ts"]]
    assert changed("feed.py") == [["feed.py"]]
    assert changed("README.md") == [["docs/README.md"]]
    assert changed("README.md", box.project) == []


def test_a_files_history_leads_with_its_changes_and_reads_take_one_line(box):
    for _ in range(3):
        Script(box.project, start=clock.to_iso(days_ago(1))).prompt("Look").read("pay.py").store(
            box
        )

    lines = history_of_file(
        access.read(box.home, lambda db: file_history(db, "pay.py", "blog", ""))
    )

    assert BRANCH in lines[0]
    assert lines[-1].startswith("Only read in 4 sessions")
    assert not any("Look" in line for line in lines)


def test_recorded_text_is_no_markup():
    assert (
        plain("# ![x](http://a/b) <img src=x> `<T>` `")
        == r"\# ![x]\(http://a/b) \<img src=x> `<T>` \`"
    )
    assert code("echo `id`") == "`` echo `id` ``"


def test_the_prompt_that_began_a_piece_of_work_shows_that_work(box):
    ((prompt,),) = box.sql("SELECT id FROM user_prompts WHERE session_id = 'refunds-2'")

    text = box.run("show", prompt).stdout

    for said in (
        "Commit: 1a2b3c4",
        "12 passed",
        "unique key",
        "Files changed: pay.py",
        "Backfill the old refunds",
        "Last reply",
    ):
        assert said in text


def test_a_recap_marks_work_whose_check_still_fails(box):
    script = Script(box.project, start=clock.to_iso(days_ago(1))).prompt("Add tags").edit("tags.py")
    script.bash(
        "pytest", error="Exit code 1\nFAILED test_tags.py::test_cloud\n1 failed in 1s"
    ).store(box)

    assert "Get the tests to pass" in access.read(box.home, recap).markdown
