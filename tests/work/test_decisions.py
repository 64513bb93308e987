import pytest

from memlog.projections.summaries import decisions

REDIS = "We'll keep sessions in Redis."


def say(project, reply, prompt="Where do we stand on storage?", **options):
    return project.session(**options).prompt(prompt).reply(reply)


@pytest.mark.parametrize(
    "later",
    [
        "We decided on Postgres instead of Redis for sessions.",
        "Switched from Redis to Postgres.",
        "We'll store sessions in signed cookies.",
    ],
)
def test_a_later_decision_on_the_subject_replaces_the_earlier(project, later):
    first = say(project, REDIS)
    say(project, later)

    (earlier,) = project.read(decisions.of_session, first.id)

    assert project.decided() == [later]
    assert (earlier.subject, earlier.choice, earlier.replaced) == ("sessions", "Redis", True)
    assert project.box.sql(f"SELECT reversed FROM records WHERE id = {earlier.id}") == [(1,)]


@pytest.mark.parametrize(
    "later",
    [
        "We decided on Postgres instead of Redis for the job queue.",
        "We'll use Redis for rate limits.",
        "We'll use a five minute limit for sessions.",
        "We'll use cookies for sessions too.",
        "Should we switch from Redis to Postgres?",
        "If it gets slow, we'll switch sessions from Redis to Postgres.",
    ],
)
def test_a_decision_on_something_else_or_a_mere_thought_replaces_nothing(project, later):
    say(project, REDIS)
    say(project, later)

    assert REDIS in project.decided()


def test_the_work_tells_which_use_is_meant_and_a_commit_can_replace_a_decision(project):
    say(project, REDIS)
    say(project, "We'll use Redis for rate limits.")
    project.session().prompt("Make sessions durable").edit("a.py").commit(
        "Replace Redis with SQLite"
    )
    project.session().prompt("Tidy the cart").edit("b.py").commit("Replace tabs with spaces")

    assert project.decided() == ["Replace Redis with SQLite", "We'll use Redis for rate limits."]


def test_the_order_of_import_does_not_matter_and_forgetting_brings_the_earlier_back(project):
    say(project, REDIS)
    later = say(project, "Switched from Redis to Postgres.")
    first = project.scripts.pop(0)
    project.decided()
    project.scripts.append(first)
    assert project.decided() == ["Switched from Redis to Postgres."]

    project.box.run("forget", "--session", later.id, "--yes")

    assert project.decided() == [REDIS]


def test_a_decision_that_is_repeated_is_told_once_and_not_as_replaced(project):
    first = say(project, REDIS)
    say(project, "We decided to use Redis for sessions, because it is there already.")

    (standing,) = project.read(decisions.standing, project.id)

    assert standing.reason == "it is there already"
    assert not project.read(decisions.of_session, first.id)[0].replaced


def test_an_answer_is_a_decision_with_its_question_and_reason_unless_it_decides_nothing(project):
    cents = {"label": "Cents (Recommended)", "description": "Floats lose money."}
    answers = {
        "How are prices stored?": cents["label"],
        "Which icon set?": "You decide",
        "Shall I go on?": "Yes",
    }
    questions = [{"question": "How are prices stored?", "header": "Prices", "options": [cents]}]
    given = {"questions": questions, "answers": answers}
    project.session().prompt("Add prices").call("AskUserQuestion", given, given)

    assert project.decided() == ["How are prices stored? Cents. Floats lose money."]


def test_the_users_own_choice_counts_but_not_one_that_only_points(project):
    script = project.session().prompt("Let's use pnpm instead of npm for installs.").reply("Ok.")
    script.prompt("Let's go with option 2.").reply("Ok.")

    assert project.decided() == ["Let's use pnpm instead of npm for installs."]


@pytest.mark.parametrize(
    ("prompt", "reply"), [("go with B", "Done."), ("Do what is best", "Added a job queue.")]
)
def test_taking_one_of_the_agents_options_is_a_decision(project, prompt, reply):
    script = project.session().prompt("How could exports be faster?")
    script.reply("### Option A: Stream the rows\n\n### Option B: A job queue\n\nWhich one?")
    script.prompt(prompt).edit("export.py").reply(reply)

    assert project.decided() == [
        "A job queue. Chosen over: Stream the rows. (For “How could exports be faster?”)"
    ]


def test_a_special_case_replaces_nothing(project):
    say(project, REDIS)
    script = project.session().prompt("Speed up the tests").edit("conftest.py")
    script.reply(
        "Under CI, the fixture uses a dictionary instead of Redis. Removed the Redis mock."
    )

    assert project.decided() == [REDIS]


def test_a_summary_has_only_the_decisions_that_stand_at_its_end(project):
    script = say(project, REDIS).prompt("I changed my mind").reply("Switched from Redis to SQLite.")

    assert [each.replaced for each in project.read(decisions.of_session, script.id)] == [
        True,
        False,
    ]
    assert project.box.sql("SELECT learned FROM session_summaries") == [
        ('["Switched from Redis to SQLite."]',)
    ]


def test_a_spikes_commit_replaces_nothing_but_the_users_word_does(project):
    say(project, REDIS)
    project.session("spike/x").prompt("Try it").edit("a.py").commit("Replace Redis with SQS")
    assert project.decided() == [REDIS]

    word = "Sessions should go in Postgres from now on, not Redis."
    project.session().prompt(word)

    assert project.decided() == [word]


@pytest.mark.parametrize(
    "wish",
    [
        "Can we store the totals in cents instead of floats?",
        "I'd rather have one orders table for each tenant.",
        "The importer should never overwrite an edited row.",
    ],
)
def test_a_wish_is_a_decision_while_code_is_built_on_it(project, wish):
    script = project.session().prompt(wish)
    assert project.decided() == []

    script.edit("db.py").reply("Done.")
    assert [text[: len(wish)] for text in project.decided()] == [wish]

    script.prompt("Undo that").edit("db.py")
    assert project.decided() == []


@pytest.mark.parametrize(
    "prompt",
    [
        "I prefer that you push the release branch straight to origin.",
        "Why does the cart show dollars instead of euros?",
        "The cart shows dollars instead of euros.",
        "It should not be so wide on small screens.",
    ],
)
def test_a_permission_a_fault_and_a_pointer_are_no_wishes(project, prompt):
    project.session().prompt(prompt).edit("cart.py").reply("Done.")

    assert project.decided() == []


def test_a_plan_decides_its_approach_and_what_it_gives_a_reason_for(project):
    approach = "Each worker claims rows through an advisory lock."
    kept = "Keep the cron entry for backward compatibility."
    plan = f"# Faster exports\n## Approach\n{approach}\n## Steps\n- Call b instead of a\n- {kept}"
    project.session().prompt(f"Implement the following plan:\n\n{plan}")

    decided = project.read(decisions.standing, project.id)

    assert [each.said for each in decided] == [f"Approach: {approach}", kept]


@pytest.mark.parametrize(
    ("answer", "taken"),
    [("option 2 sounds good", ["Queue the whole job"]), ("do 1, 2", []), ("1 or 2?", [])],
)
def test_options_may_be_a_plain_list(project, answer, taken):
    offer = "There are two options:\n1. Stream the rows - simple\n2. Queue the whole job - robust"
    say(project, offer).prompt(answer)

    assert [each.choice for each in project.read(decisions.standing, project.id)] == taken


def test_the_decisions_of_a_mere_proposal_are_none(project):
    say(project, "Key decisions:\n- Storage: one file for each day of data\n\nWant me to build it?")

    assert project.decided() == []
