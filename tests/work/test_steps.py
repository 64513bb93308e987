import pytest

from memlog import clock
from memlog.errors import NotFound
from memlog.records.ticking import close_step, reopen_step
from tests.work.test_pieces import FAILS, LINK

STEP = "Add rate limiting to the login route"


def leave(project, branch="main", **options):
    script = project.session(branch, **options).prompt("Harden the login").edit("login.py")
    return script.reply(f"Passwords are now hashed.\n\nNext steps:\n1. {STEP}")


def days_ago(days):
    return clock.to_iso(clock.now() - days * clock.DAY)


def test_a_step_that_a_later_turn_withdraws_is_closed(project):
    script = project.session().prompt("Why do checkouts time out?").read("db.py")
    script.reply("The timeout is probably the pool size. Next: raise the pool size.")
    assert project.open() == ["Raise the pool size"]

    script.prompt("Look closer").edit("schema.sql")
    script.reply(
        "It wasn't the pool, so there's no need to raise it. The cause was a missing index."
    )

    (piece,) = project.pieces(script)
    assert project.open() == []
    assert piece.why == "The cause was a missing index."
    assert "probably" not in piece.outcome


@pytest.mark.parametrize(
    "later",
    [
        lambda s: s.prompt("Go on").edit("a.py").commit("Add rate limiting to login route"),
        lambda s: s.prompt("Go on").todos(done=[STEP]),
        lambda s: s.prompt(STEP).edit("limits.py").reply("Fertig."),
        lambda s: s.prompt("We don't need rate limiting on login after all."),
    ],
)
def test_later_work_closes_a_step_on_its_own_branch_alone(project, later):
    leave(project, "feat/login")
    later(project.session("spike/limits"))
    assert (project.open("feat/login"), project.open("spike/limits")) == ([STEP], [])

    later(project.session("feat/login"))

    assert project.open() == []


@pytest.mark.parametrize("merge", ["gh pr merge 48", "git merge feat/login"])
def test_merging_a_branch_closes_its_steps_and_no_others(project, merge):
    leave(project, "feat/login").prompt("open a PR").bash("gh pr create -t Login", LINK)
    project.session("feat/cart").prompt("Begin the cart").todos(pending=["Add coupons"])
    project.session("feat/cart").prompt("Catch up").bash("git merge main")
    assert project.open() == ["Add coupons", STEP]

    project.session().prompt("Merge it").bash(merge)

    assert project.open() == ["Add coupons"]


def test_a_check_is_a_step_only_while_it_is_known_to_fail(project):
    script = project.session().prompt("Round refunds").edit("pay.py").bash("pytest", error=FAILS)
    assert project.open() == ["Fix the failing tests: test_refund"]

    project.session().prompt("Run the tests").bash("pytest", "5 passed in 1s")
    assert project.open() == []

    script = project.session().prompt("Round taxes").bash("pytest", error=FAILS).edit("tax.py")
    assert (project.open(), project.pieces(script)[0].check) == ([], None)


def test_a_draft_for_somebody_else_leaves_no_steps_or_decisions(project):
    draft = "# Our year\n\nWe chose Rust for the core.\n\n## What's next\n\n- Launch in Spain"
    project.session().prompt("Write a blog post about our year").reply(draft)
    project.session().prompt("Something for the site").reply(f"Here's a draft:\n\n---\n{draft}")

    assert (project.open(), project.decided()) == ([], [])


def test_a_list_that_the_agent_forgot_to_tick_is_not_left_open(project):
    script = project.session().prompt("Add tags").todos(["Add the table"], ["Show tags on posts"])
    assert project.open() == ["Show tags on posts"]

    script.edit("post.html").reply("All done. Posts now list their tags.")

    assert project.open() == []


def test_a_step_fades_when_work_goes_on_without_it(project):
    leave(project, "feat/login", start=days_ago(100))
    assert project.open() == [STEP]

    project.session().prompt("Fix the footer")
    assert (project.open(), project.open("feat/login")) == ([], [STEP])

    project.session("feat/login").prompt("Fix the header")
    assert project.open("feat/login") == []


def test_a_tick_holds_for_each_mention_and_can_be_taken_back(project):
    first, second = leave(project), leave(project)
    (step,) = project.steps()

    close_step(project.box.home, step.id)
    assert project.box.sql("SELECT next_steps FROM session_summaries") == [("[]",), ("[]",)]

    assert reopen_step(project.box.home, f"#{step.id}") == STEP
    assert project.open() == [STEP]
    with pytest.raises(NotFound, match="Only a tick"):
        reopen_step(project.box.home, step.id)

    close_step(project.box.home, step.id)
    assert step.session_id == second.id
    project.box.run("forget", "--session", second.id, "--yes")
    assert (project.open(), len(project.pieces(first))) == ([], 1)


def test_a_plan_that_was_only_written_down_is_open_until_work_follows_it(project):
    script = project.session().prompt("Plan the billing rework")
    plan = {"file_path": f"{script.folder}/plans/billing.md", "content": "# One ledger\n"}
    script.call("Write", plan, {"type": "create"} | plan).reply("- Added a ledger table")
    assert project.account(script).outcome == "Wrote “One ledger” (billing.md)."
    assert project.open() == ["Carry out the plan in plans/billing.md"]

    project.session("feat/ledger").prompt("Los").read("plans/billing.md").edit("ledger.py")

    assert project.open() == []


def test_a_failure_that_the_agent_then_calls_a_pass_is_not_passed_on(project):
    script = project.session().prompt("Round refunds").edit("pay.py").bash("pytest", error=FAILS)
    script.reply("Refunds are now rounded. The one failure is pre-existing.")

    assert (project.open(), project.pieces(script)[0].check) == ([], None)


def test_a_todo_that_was_filed_is_open_until_other_work_takes_it_up(project):
    script = project.session().prompt("Note that for later")
    todo = {"file_path": f"{script.folder}/todos/keys.md", "content": "---\ntitle: Rotate keys\n"}
    script.call("Write", todo, {"type": "create"} | todo)
    assert project.open() == ["Rotate keys, filed as todos/keys.md"]

    project.session().prompt("Do the next one").bash("git mv todos/keys.md todos/done/")

    assert project.open() == []


@pytest.mark.parametrize(
    "later",
    [
        lambda s: s.prompt("Once the PR is merged we can tell the team."),
        lambda s: s.prompt("Bob's PR #12 was merged, rebase on main"),
        lambda s: s.prompt("Catch up").bash("git merge origin/feat/login"),
        lambda s: s.prompt("Do not skip the rate limiting on the login route."),
        lambda s: s.prompt("also make it blue").edit("login.css").reply("The form is now blue."),
    ],
)
def test_what_only_sounds_like_its_end_leaves_a_step_open(project, later):
    later(leave(project, "feat/login"))

    assert project.open() == [STEP]


def test_other_tests_passing_leave_a_failure_open(project):
    script = project.session().prompt("Check the refunds").bash("pytest", error=FAILS)
    script.bash("pytest tests/test_cart.py", "2 passed in 1s").reply("Not all tests pass yet.")

    assert project.open() == ["Fix the failing tests: test_refund"]


def test_a_refuted_guess_goes_however_it_is_put(project):
    script = project.session().prompt("Why do checkouts time out?")
    script.reply("The timeout is probably the pool size. Next: raise the pool size.").prompt(
        "go on"
    )
    script.reply("The pool turned out to be fine. A missing index was to blame.")

    assert (project.open(), project.pieces(script)[0].why) == ([], "A missing index was to blame.")


def listing(project):
    script = project.session().prompt("Add tags")
    return script.todos(pending=["Create the tag table", "Filter the feed by label"])


@pytest.mark.parametrize(
    "later",
    [
        lambda s: s.edit("db.py").edit("feed.py").reply("Added a tag table, and a feed filter."),
        lambda s: s.reply("Shall I?").prompt("continue").edit("a.py").reply("That is in place."),
        lambda s: s.prompt("Rename the blog title").edit("a.py").reply("All tasks are complete."),
        lambda s: [s.prompt(f"Restyle the {x}").edit(f"{x}.css") for x in ("nav", "form", "logo")],
    ],
)
def test_todos_that_may_have_been_done_without_a_tick_are_not_open(project, later):
    later(listing(project))

    assert project.open() == []


def test_a_todo_that_the_work_has_not_come_near_stays_open(project):
    script = listing(project).edit("db.py").reply("Added the tag table.")
    script.prompt("Restyle the footer").edit("footer.css").reply("The footer is now grey.")

    assert project.open() == ["Filter the feed by label"]


def test_a_task_whose_id_was_never_shown_is_not_open_once_an_unknown_one_is_updated(project):
    script = project.session().prompt("Add tags").call("TaskCreate", {"subject": "Index tags"}, {})
    assert project.open() == ["Index tags"]

    script.call("TaskUpdate", {"taskId": "1", "status": "completed"}, {})

    assert project.open() == []


def test_an_approved_plan_is_open_only_until_something_changes(project):
    script = project.session().prompt("Plan the guide").plan("# Split the guide by audience")
    assert project.open() == ["Carry out the approved plan: Split the guide by audience"]

    script.prompt("go").edit("guide.md")

    assert project.open() == []


def test_a_step_of_the_trunk_is_done_by_work_that_has_a_pull_request(project):
    leave(project)
    script = project.session("feat/limits").prompt("Go on").edit("a.py").commit(STEP)
    assert project.open() == [STEP]

    script.bash("gh pr create -t Limits", LINK)

    assert project.open() == []


def test_a_task_that_was_skipped_is_open_until_more_work_follows(project):
    script = project.session().prompt("Add tags")
    for number, subject in ("1", "Index tags"), ("2", "Style the form"):
        script.call("TaskCreate", {"subject": subject}, {"task": {"id": number}})
    script.call("TaskUpdate", {"taskId": "2", "status": "completed"}, {})
    assert project.open() == ["Index tags"]

    script.prompt("Restyle the footer").edit("footer.css")

    assert project.open() == []


def test_a_todo_that_only_checks_the_work_is_no_open_step(project):
    script = project.session().prompt("Explain the tide tables")
    script.todos(pending=["Draw the legend", "Stage 2: Run the typecheck"])

    assert project.open() == ["Draw the legend"]
