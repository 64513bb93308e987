"""What is sent, and that it is sent once."""

import threading

import pytest

from memlog import clock, problems
from memlog.admin.stats import stats
from memlog.curation import correcting, forgetting, purging
from memlog.distill import agenda, background, on_demand
from memlog.distill.parts import PART_TOKENS
from memlog.events import Forgotten
from memlog.projections import updating
from memlog.text import estimate_tokens
from tests.distill.model import answer, note, work
from tests.rig.mock_api import fail
from tests.test_projects import repository

pytestmark = pytest.mark.usefixtures("opted_in")


def by_hand(home):
    return on_demand.distill(home, on_demand.plan(home, None, "")[0])


def forget(box, table, where="true"):
    keys = tuple(key for (key,) in box.sql(f"SELECT key FROM {table} WHERE {where}"))
    forgetting.forget(box.home, Forgotten(keys=keys))
    assert keys


def test_a_key_in_the_environment_is_not_consent(box, model):
    box.configure()
    assert model.live(work(model.session())) is None
    assert model.requests == []


def test_turns_from_before_opting_in_wait_for_the_command(box, model):
    model.wake()
    box.configure(COMPRESSOR="rules")
    script = work(model.session(), "feed")
    model.live(script)
    box.configure(COMPRESSOR="api")

    model.live(work(script, "sitemap"))

    (request,) = model.requests
    assert "sitemap" in request.text
    assert "feed" not in request.text
    assert by_hand(box.home).distilled == 1


def test_neither_history_nor_another_homes_turns_are_distilled_unasked(box, model, monkeypatch):
    model.wake()
    model.hooked(work(model.session()))
    monkeypatch.setattr("memlog.log.store.origin_of", lambda _: "another-home")
    work(model.session(), "feed").store(box)

    model.wake()

    assert model.requests == []


def test_a_turn_waits_until_it_has_ended_and_settled(model, monkeypatch):
    script = model.session().prompt("Add a sitemap").edit("sitemap.py")
    assert model.live(script) is None
    monkeypatch.setattr(background, "SETTLE", 10**9)
    assert model.live(script.reply("Added.")) > 0
    assert model.requests == []

    monkeypatch.setattr(background, "SETTLE", 0)
    assert model.wake() is None
    assert len(model.requests) == 1
    assert agenda.load(model.box.home).sessions == []


def test_an_interrupted_turn_ends_at_the_next_prompt_but_not_at_one_typed_meanwhile(model):
    script = model.session().prompt("Add a sitemap").edit("sitemap.py")
    script.payloads.append(script.payloads[1] | {"prompt": "Sort it by date"})
    model.live(script.edit("order.py"))
    assert model.requests == []

    model.live(script.prompt("Stop, leave it"))

    (document,) = model.documents
    assert [entry["kind"] for entry in document["turn"]] == ["user", "call", "user", "call"]


def test_a_trivial_turn_is_skipped_and_the_next_hears_of_it(model):
    script = model.session().prompt("Are you there?").reply("Yes.")
    model.live(script)
    assert model.requests == []

    model.live(work(script))

    assert model.documents[0]["since_summary"] == ["user: Are you there?", "agent: Yes."]


def test_a_long_turn_is_split_and_each_part_gets_the_summary_so_far(model):
    script = model.session().prompt("Check every page")
    for page in range(30):
        script.bash(f"curl /page-{page}/", "some words\n" * 5000)
    model.replies.append(answer(learned=["The first pages work"]))

    model.live(script.reply("All work."))

    first, second = model.documents
    assert len(first["turn"]) + len(second["turn"]) == 32
    assert second["summary"]["learned"] == ["The first pages work"]
    assert all(estimate_tokens(request.text) < PART_TOKENS + 1000 for request in model.requests)


def test_neither_a_late_transcript_nor_a_replay_is_paid_for(box, model):
    script = model.session().prompt("Add a sitemap").reply("First I will look around. " * 20)
    script.payloads.pop()  # no hook carries the text between calls
    model.replies.append(answer(note("c2", "Gave crawlers a sitemap")))
    model.live(script.edit("sitemap.py").reply("Added the sitemap. " * 20))

    script.store(box)
    updating.update(box.home, rebuild=True)
    agenda.discard(box.home)
    model.live(script.end())
    by_hand(box.home)

    assert len(model.requests) == 1
    assert box.sql("SELECT title FROM observations") == [("Gave crawlers a sitemap",)]


def test_two_distillers_at_once_pay_once(box, model):
    work(work(model.session()), "feed").store(box)
    parts, _ = on_demand.plan(box.home, "blog", "")

    runs = [threading.Thread(target=on_demand.distill, args=(box.home, parts)) for _ in range(3)]
    for run in runs:
        run.start()
    for run in runs:
        run.join()

    assert len(model.requests) == len(parts) == 2


def test_what_is_forgotten_corrected_or_secret_by_now_is_not_sent(box, model):
    script = model.session().prompt("Ship ACME-1234 <private>quietly</private>").edit("kept.py")
    script.bash("cat payroll", "salaries").bash("whoami", "misheard").reply("Done.").store(box)
    parts, _ = on_demand.plan(box.home, "blog", "")
    forget(box, "observations", "title LIKE '%payroll%'")
    correcting.correct(box.home, box.sql("SELECT max(id) FROM observations")[0][0], "Looked around")
    box.configure(COMPRESSOR="api", REDACT_PATTERNS=[r"ACME-\d+"])

    on_demand.distill(box.home, parts)

    (request,) = model.requests
    assert "kept.py" in request.text
    for word in ("payroll", "salaries", "misheard", "ACME-1234", "quietly"):
        assert word not in request.text


def test_a_project_that_was_excluded_since_is_not_sent(box, model):
    work(model.session()).store(box)
    box.configure(COMPRESSOR="api", EXCLUDED_PROJECTS="blog")

    assert by_hand(box.home).distilled == 0
    assert model.requests == []


def moving(box, model):
    script = work(model.session())
    script.folder = str(repository(box.root / "taxes"))
    model.hooked(work(script, "deduction").end())


@pytest.mark.parametrize("for_lessons", [False, True])
@pytest.mark.parametrize("moves", [False, True])
def test_a_session_is_sent_only_up_to_a_folder_excluded_since(box, model, moves, for_lessons):
    if moves:
        moving(box, model)
    else:
        script = work(model.session()).prompt("Look").read("../taxes/2026.txt", "deduction")
        work(script.reply("I have."), "deduction").store(box)
    box.configure(COMPRESSOR="api", EXCLUDED_PROJECTS="taxes")

    on_demand.distill(box.home, on_demand.plan(box.home, None, "", for_lessons=for_lessons)[0])

    (request,) = model.requests
    assert "sitemap" in request.text
    assert "deduction" not in request.text


@pytest.mark.parametrize("for_lessons", [False, True])
def test_a_session_that_moved_is_paid_for_by_project(box, model, for_lessons):
    moving(box, model)

    for project in ("blog", "taxes"):
        assert on_demand.plan(box.home, project, "", for_lessons=for_lessons)[1].calls == 1


def test_a_corrected_summary_is_sent_as_it_was_corrected(box, model):
    script = work(model.session())
    model.replies.append(answer(learned=["Airships leak"]))
    model.live(script)
    ((summary,),) = box.sql("SELECT id FROM session_summaries")
    correcting.correct(box.home, summary, "Balloons leak", part="learned")

    model.live(work(script, "feed"))

    assert model.documents[-1]["summary"]["learned"] == ["Balloons leak"]


@pytest.mark.parametrize("table", ["user_prompts", "replies", "observations"])
def test_purging_a_record_takes_every_answer_that_drew_on_it_and_none_is_bought_again(
    box, model, table
):
    script = work(model.session(), "zeppelin")
    model.replies += [answer(learned=["Airships leak"])] * 2
    model.live(work(script, "feed"))

    forget(box, table, "title LIKE '%zeppelin%'")
    purging.purge(box.home)
    model.live(script.end())

    assert box.files_holding("Airships") == []
    assert len(model.requests) == 2


def test_a_spent_budget_pauses_until_it_is_raised_and_says_so_once(box, model):
    box.configure(COMPRESSOR="api", DAILY_TOKEN_BUDGET=7000)
    script = work(work(model.session()), "feed")

    assert model.live(script) > 0
    (notice,) = problems.take_notices(box.home)
    model.live(work(script, "footer"))

    assert "DAILY_TOKEN_BUDGET" in notice
    assert problems.take_notices(box.home) == []
    assert stats(box.home).distiller.tokens_today == 1050

    box.configure(COMPRESSOR="api", DAILY_TOKEN_BUDGET=70_000)
    model.wake()

    assert stats(box.home).distiller.distilled_turns == 3
    assert problems.current(box.home) == {}


def test_opting_out_stops_a_run_that_is_under_way(box, model):
    def opt_out(_):
        box.configure(COMPRESSOR="rules")
        return answer()

    model.replies += [opt_out, fail(400, "invalid_request_error", "it was sent")]
    model.live(work(work(model.session()), "feed"))
    model.wake()

    assert len(model.requests) == 1
    assert problems.current(box.home) == {}


def test_the_last_turn_of_a_killed_session_is_distilled_after_a_silent_hour(model, monkeypatch):
    model.live(model.session().prompt("Add a sitemap").edit("sitemap.py"))
    assert model.requests == []

    later = clock.now() + 2 * clock.HOUR
    monkeypatch.setattr(clock, "now", lambda: later)
    background.run(model.box.home)

    assert len(model.requests) == 1
