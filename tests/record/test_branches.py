import os

import pytest

from memlog import clock
from memlog.places import branch_of, observe
from memlog.projections.store import open_tables
from memlog.recall.records.projects import project_to_tell
from tests.record.doing import by_hooks, column, forget, imported, spool, take_in
from tests.sandbox import MY_BLOG
from tests.scripts import Script
from tests.test_projects import git, repository


@pytest.fixture
def shop(box):
    folder = repository(box.root / "shop")
    git(folder, "checkout", "-b", "fix/refunds")
    return folder


def branches(box):
    return [
        column(box, f"SELECT branch FROM {table} ORDER BY {order}")
        for table, order in (
            ("user_prompts", "at"),
            ("observations", "at"),
            ("replies", "at"),
            ("sdk_sessions", "first_at"),
        )
    ]


def test_hooks_and_a_transcript_give_each_record_the_same_branch(box, shop):
    script = Script(shop, start=clock.to_iso(clock.now() - clock.HOUR)).on("fix/refunds")
    by_hooks(box, script.prompt("Fix refunds").edit("a.py"))
    git(shop, "checkout", "-b", "docs")
    by_hooks(box, script.on("docs").edit("README.md").reply("Done."))
    git(shop, "checkout", "--detach")
    by_hooks(box, script.on("HEAD").prompt("Look at an old commit"))
    expected = [["fix/refunds", ""], ["fix/refunds", "docs"], ["docs"], ["docs"]]

    assert branches(box) == expected
    box.home = type(box.home)(box.root / "imported")
    script.store(box)
    assert branches(box) == expected


@pytest.mark.parametrize(
    ("agent", "event"), [("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")]
)
def test_any_agents_hook_gets_the_branch_of_its_worktree(box, shop, agent, event):
    git(shop, "worktree", "add", "-b", "hotfix", tree := box.root / "hotfix")
    (tree / "api").mkdir()
    payload = {"session_id": "s", "cwd": f"{tree}/api", "hook_event_name": event, "prompt": "Go"}

    spool(box, [payload], agent)
    take_in(box)

    assert branches(box) == [["hotfix"], [], [], ["hotfix"]]
    assert [branch_of(str(folder)) for folder in (shop, tree, box.root)] == [
        "fix/refunds",
        "hotfix",
        "",
    ]


def test_a_hook_that_waited_in_the_spool_gets_the_branch_of_its_own_time(box, shop):
    (shop / ".git/logs/HEAD").unlink()
    spool(box, Script(shop).prompt("Fix refunds").payloads, at=clock.now() - clock.MINUTE)
    git(shop, "checkout", "-b", "later")

    take_in(box)

    assert branches(box)[0] == ["fix/refunds"]


def test_a_branch_that_can_no_longer_be_told_stays_empty(box, shop):
    (shop / ".git/logs/HEAD").unlink()
    os.utime(shop / ".git/HEAD")
    spool(box, Script(shop).prompt("Fix refunds").payloads, at=clock.now() - clock.MINUTE)

    take_in(box)

    assert branches(box)[0] == [""]


def test_forgetting_a_turn_leaves_the_next_its_branch(box):
    script = Script(box.project).on("main").prompt("One").on("spike").prompt("Two").edit("a.py")
    script.prompt("Three").store(box)
    start, end = (clock.from_iso(script.records[n]["timestamp"]) for n in (1, 3))

    forget(box, since=start, until=end)

    assert branches(box)[0] == ["main", "spike"]


def test_a_fork_and_a_plans_session_are_linked_to_their_forerunners(box):
    plan = "Implement the following plan:\n\n# Feeds\n\nFor details, read the full transcript at: "
    by_hooks(box, Script(box.project, "doer").prompt(f"{plan}C:\\Users\\me\\p\\planner.jsonl"))
    Script(box.project, "reader").prompt("Now read the full transcript at: /a/b.jsonl").store(box)
    imported(box, MY_BLOG / "transcripts")

    links = "SELECT substr(sdk_session_id, 1, 4), substr(continues, 1, 7) FROM sdk_sessions"
    assert box.sql(f"{links} WHERE continues != '' ORDER BY 1") == [
        ("ad3f", "6c4e112"),
        ("doer", "planner"),
    ]


def test_a_fork_that_only_copies_its_parents_records_is_linked_too(box):
    parent = Script(box.project, "parent").prompt("Plan it").reply("Planned.").store(box)
    fork = Script(box.project, "fork")
    fork.records = [record | {"sessionId": "fork"} for record in parent.records]

    fork.prompt("Try another way").store(box)
    parent.prompt("Go on").store(box)

    assert box.sql("SELECT sdk_session_id, continues FROM sdk_sessions ORDER BY 1") == [
        ("fork", "parent"),
        ("parent", ""),
    ]


def test_a_submodule_knows_the_project_around_it(box, shop):
    library = repository(box.root / "library")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/library")
    nested = repository(shop / "scratch")
    Script(shop).prompt("Work").store(box)

    with open_tables(box.home.tables) as db:
        project, is_borrowed = project_to_tell(db, observe(f"{shop}/vendor/library"))
        assert (project.name, is_borrowed) == ("shop", True)
        assert project_to_tell(db, observe(str(nested))) == (None, False)
        assert project_to_tell(db, observe(str(shop))) == (project, False)
