"""Through the real worker, the real child process, and the real Claude Code."""

import json
import threading
from dataclasses import replace

import psutil
import pytest

from memlog import problems, processes
from memlog.admin.stats import stats
from memlog.distill import on_demand
from memlog.distill.backends import claude as claude_backend
from tests.distill.model import answer, note, work
from tests.rig.mock_api import fail, say
from tests.sandbox import eventually


@pytest.fixture
def subscribed(box, model, claude):
    box.configure(COMPRESSOR="claude", CLAUDE_PATH=str(claude))


def worker_of(box):
    return psutil.Process(eventually(lambda: processes.find(box.home, "worker")).pid)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def callers(box):
    return box.processes("memlog.distill.backends.child")


def test_the_worker_distils_a_live_turn_and_keeps_no_sdk(box, model):
    box.configure(COMPRESSOR="api")
    model.replies.append(answer(note("c2", "Gave crawlers a sitemap")))

    work(model.session()).fire(box)

    worker = worker_of(box)
    eventually(lambda: box.http("/api/search?q=crawlers&mode=keyword")[1]["results"])
    eventually(lambda: not callers(box))
    assert len(model.requests) == 1
    assert not any("jiter" in mapped.path for mapped in worker.memory_maps())  # the SDK's parser


@pytest.mark.usefixtures("subscribed")
def test_a_killed_worker_takes_its_call_with_it_and_the_next_one_makes_it(box, model):
    model.replies.append(lambda _: threading.Event().wait())
    work(model.session()).fire(box)
    eventually(lambda: model.requests)
    (caller,) = callers(box)
    (client,) = caller.children()

    worker_of(box).kill()

    eventually(lambda: is_gone(caller) and is_gone(client))
    model.wake()
    assert stats(box.home).distiller.distilled_turns == 1


@pytest.mark.usefixtures("subscribed")
def test_claude_code_answers_without_hooks_tools_files_or_a_transcript(box, model):
    box.config.mkdir()
    fired, diary = box.root / "fired", box.root / "diary.txt"
    diary.write_text("dear diary")
    (box.config / "CLAUDE.md").write_text("dear diary")
    hooks = [{"hooks": [{"type": "command", "command": f"touch {fired}"}]}]
    events = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")
    (box.config / "settings.json").write_text(json.dumps({"hooks": dict.fromkeys(events, hooks)}))
    model.replies += [say("Just prose."), answer(note("c2", "Gave crawlers a sitemap"))]

    model.live(model.session().prompt(f"See @{diary} now").edit("sitemap.py").reply("Done."))

    assert box.sql("SELECT title FROM observations") == [("Gave crawlers a sitemap",)]
    assert [request.tool_names for request in model.requests] == [["StructuredOutput"]] * 2
    assert "dear diary" not in model.requests[0].text
    assert not fired.exists()
    assert list(box.config.rglob("*.jsonl")) == []
    assert stats(box.home).distiller.tokens_total == 2100


@pytest.mark.usefixtures("subscribed")
def test_claude_code_does_not_retry_on_its_own(box, model):
    model.replies.append(fail(529, "overloaded_error", "busy"))

    assert model.live(work(model.session())) > 0
    assert (len(model.requests), problems.take_notices(box.home)) == (1, [])


@pytest.mark.parametrize("for_lessons", [False, True])
def test_a_cut_off_answer_costs_no_more_than_the_budget_allowed(box, model, claude, for_lessons):
    def cut_off(request):
        """As long as it may be, and billed for all that was sent."""
        most, sent = request.body["max_tokens"], len(json.dumps(request.body)) // 4
        reply = replace(say("word" * most), stop_reason="max_tokens")
        billed.append(sent + most)
        return replace(reply, input_tokens=sent, output_tokens=most)

    billed = []
    model.replies += [cut_off] * 20
    work(model.session()).store(box)
    parts, _ = on_demand.plan(box.home, None, "", for_lessons=for_lessons)
    for budget in range(5000, 100_000, 1000):  # up to the least that lets a call start
        box.configure(COMPRESSOR="claude", CLAUDE_PATH=str(claude), DAILY_TOKEN_BUDGET=budget)
        if on_demand.distill(box.home, parts).tokens:
            break

    assert len(billed) > 1
    assert stats(box.home).distiller.tokens_today == sum(billed) <= budget, billed


@pytest.mark.usefixtures("subscribed")
def test_a_logged_out_client_pauses_the_distiller(box, model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")

    model.live(work(model.session()))

    (notice,) = problems.take_notices(box.home)
    assert "logged out" in notice
    assert stats(box.home).distiller.failed_turns == 0


def test_a_missing_client_names_its_setting(box, model):
    box.configure(COMPRESSOR="claude", CLAUDE_PATH=str(box.root / "nothing"))

    model.live(work(model.session()))

    assert "CLAUDE_PATH" in problems.current(box.home)["distiller"]


def test_a_stray_key_is_kept_from_a_client_that_has_a_subscription(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")

    assert "ANTHROPIC_API_KEY" not in claude_backend._environment()
