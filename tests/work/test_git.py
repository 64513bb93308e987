"""What the checkout knows, and the transcript doesn't."""

import pytest

from memlog.capture.looking import look_where_due
from memlog.projections import updating
from tests.context.telling import heard, id_of, learned, now
from tests.git import commit, git, repository


def looked(box):
    look_where_due(box.home)
    updating.update(box.home)


@pytest.fixture
def session(box):
    """It has changed tax.py on a branch, and left a step."""
    git(repository(box.project, cart=""), "switch", "-c", "tax")
    script = now(box)
    heard(box, script.prompt("Add tax"))
    (box.project / "tax.py").write_text("RATE = 20")
    heard(box, script.edit("tax.py").reply("Added.\n\nNext steps:\n- Round the cents"))
    return script


@pytest.mark.parametrize(
    ("commands", "is_open"),
    [
        ([], True),
        (["merge tax"], False),
        (["merge --squash tax", "commit -m Squashed"], False),
        (["branch -D tax"], False),
    ],
)
def test_a_branch_that_has_ended_has_no_open_steps(box, session, commands, is_open):
    commit(box.project, "Add tax")
    git(box.project, "switch", "main")
    commit(box.project, "Meanwhile", cart="FULL = True")
    for command in commands:
        git(box.project, *command.split())

    heard(box, now(box))
    looked(box)

    assert ("Round the cents" in box.run("context", "--branch", "tax").stdout) == is_open
    assert ("Round the cents" in box.run("handover", session.id).stdout) == is_open


def test_the_first_session_after_a_merge_is_not_told_what_the_branch_replaced(box, session):
    learned(box, "decision: Prices are stored without tax.")
    lesson = f"Prices are stored with tax. Replaces: #{id_of(box, 'without tax')}"
    heard(box, session.prompt("Store it").reply(f"Done.\n\nLesson (decision): {lesson}"))
    commit(box.project, "Add tax")
    git(box.project, "switch", "main")
    git(box.project, "merge", "tax")

    told = heard(box, now(box))

    assert "stored with tax" in told
    assert "without tax" not in told


def test_the_persons_own_commit_belongs_to_the_work_and_a_replay_needs_no_git(box, session):
    commit(box.project, "Charge VAT")
    commit(box.project, "Unrelated", cart="FULL = True")

    heard(box, session.prompt("Thanks").reply("Welcome."))
    looked(box)
    (box.project / ".git").rename(box.root / "gone")
    box.run("replay", "tables")

    ((commits,),) = box.sql("SELECT commits FROM session_summaries")
    assert "Charge VAT" in commits


def test_a_pull_request_that_a_reply_links_to_is_found(box):
    git(repository(box.project), "remote", "add", "origin", "https://github.com/acme/blog.git")
    links = "https://github.com/acme/blog/pull/48, like https://github.com/other/lib/pull/9"
    heard(box, now(box).prompt("Have the team ship it").reply(f"It is up: {links}"))

    assert [len(box.json("sessions", "--pr", number)["sessions"]) for number in (48, 9)] == [1, 0]


def test_a_commit_is_not_recorded_if_a_session_off_the_record_may_have_made_it(box, session):
    heard(box, session.prompt("Go on").edit("tax.py"))
    heard(box, now(box).prompt("[memlog:off] Commit it"))
    heard(box, session.reply("Done."))
    commit(box.project, "Charge Initech")

    heard(box, now(box))
    looked(box)

    assert not box.files_holding("Initech")
