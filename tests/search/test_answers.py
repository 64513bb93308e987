"""A hit should often be the answer, and no hit should pass for one."""

from datetime import timedelta

from memlog import clock
from tests.scripts import Script
from tests.search.asking import ask, titles

YESTERDAY = clock.local_date(clock.now()) - timedelta(1)


def test_a_command_that_worked_comes_before_one_that_failed_which_is_marked(box):
    Script(box.project).prompt("Check it").bash("uv run pytest -q", "12 passed in 1s").store(box)
    failing = Script(box.project).prompt("Check it")
    failing.bash("pytest tests", error="Exit code 1\n3 failed, 9 passed in 1s").store(box)

    hits = ask(box, "How do we run the tests?", types=("observation",)).results

    assert [(hit.command, hit.failed) for hit in hits] == [
        ("uv run pytest -q", False),
        ("pytest tests", True),
    ]


def test_near_copies_come_last_and_are_not_printed(box):
    Script(box.project).prompt("Some day the feed might get a logo, and a new colour").store(box)
    busy = Script(box.project).prompt("Go")
    for number in range(12):
        busy.bash("pytest tests/feed", f"{number + 2} passed in 1s")
    busy.store(box)

    hits = ask(box, "feed", limit=50, types=("prompt", "observation")).results
    printed = box.run("search", "feed")

    assert [hit.repeats for hit in hits] == [False] * 2 + [True] * 11
    assert printed.stdout.count("$ pytest") == 1
    assert "near-copies" in printed.stderr


def test_a_piece_of_work_is_found_by_how_it_ended_and_tells_that(box):
    script = Script(box.project).prompt("Speed up the archive page").edit("archive.py")
    script.reply("The archive page now uses keyset pagination.").store(box)

    (hit,) = ask(box, "keyset", types=("prompt",)).results

    assert (hit.work_id, hit.work) == (hit.id, "Speed up the archive page")
    assert "keyset pagination" in hit.outcome


def test_a_question_that_is_only_a_time_lists_the_work_of_that_time(box):
    for day, text in ((YESTERDAY, "Add a sitemap"), (YESTERDAY - timedelta(9), "Add a feed")):
        start = clock.to_iso(clock.span_of(day, day)[0] + clock.HOUR)
        Script(box.project, start=start).prompt(text).edit("app.py").store(box)

    for question in (
        "What did I do yesterday?",
        "what changed in the last 3 days",
        "yesterday's",
        f"{YESTERDAY}",
        f"{YESTERDAY:%d %B}",
    ):
        assert titles(box, question) == ["Add a sitemap"], question
    nothing = ask(box, "what have we been working on today")
    assert (nothing.results, nothing.notice) == ([], 'No work is recorded for "today".')


def test_a_subject_that_never_came_up_gives_nothing_whatever_words_surround_it(box):
    script = (
        Script(box.project).prompt("Fix JWT refresh logic").reply("We did discuss it, ever so.")
    )
    script.store(box)

    for question, word in {
        "Did we ever discuss Kubernetes?": "kubernetes",
        "printer problem": "printer",
    }.items():
        found = ask(box, question, mode="hybrid")
        assert found.results == []
        assert f'No record has the word "{word}"' in found.notice
    related = ask(box, "login issue", mode="hybrid").results[0]
    assert (related.title, related.loose) == ("Fix JWT refresh logic", True)
    assert not ask(box, "jwt refresh", mode="hybrid").results[0].loose


def test_matches_in_other_projects_are_pointed_out(box):
    Script(box.project).prompt("Add a sitemap").store(box)
    Script(box.root / "shop").prompt("Refund the voucher").store(box)

    assert ask(box, "voucher refunds", project="blog").elsewhere == ["shop"]
    assert ask(box, "voucher printer toner", project="blog").elsewhere == []
    assert "shop" in box.run("search", "voucher").stderr


def test_the_start_of_a_word_or_a_hash_finds_it(box):
    script = Script(box.project).prompt("Squash the migrations").prompt("Print the report")
    script.bash("cat ids", "first\nb7456d1bbc0de").store(box)

    assert titles(box, "migrati", types=("prompt",)) == ["Squash the migrations"]
    assert [hit.kind for hit in ask(box, "b7456d").results] == ["observation"]
    assert [hit.kind for hit in ask(box, script.id[:8]).results][:1] == ["summary"]
    assert titles(box, "printer") == []


def test_an_id_finds_its_record(box):
    Script(box.project).prompt("Add a sitemap").store(box)
    ((id_,),) = box.sql("SELECT id FROM user_prompts")

    assert [titles(box, text)[0] for text in (f"#{id_}", f"{id_}")] == ["Add a sitemap"] * 2
    Script(box.root / "shop").prompt("Add vouchers").store(box)
    foreign = ask(box, f"#{id_}", project="shop")
    assert (foreign.results, foreign.elsewhere) == ([], ["blog"])


def test_a_snippet_quotes_one_part_of_a_piece_of_work(box):
    script = Script(box.project).on("main").prompt("Speed up the list").edit("shelves/archive.py")
    script.edit("views.py").reply("It now uses keyset pagination.").store(box)

    (hit,) = ask(box, "shelves", types=("prompt",)).results

    assert hit.snippet == "shelves/archive.py, views.py"
