import json
import socket
import threading
from dataclasses import replace
from email.utils import formatdate
from functools import partial

import pytest

from memlog import clock, problems
from memlog.admin.stats import stats
from memlog.distill import distiller, on_demand
from memlog.distill.backends.child import Child
from tests.distill.model import answer, work
from tests.rig.mock_api import fail, say

pytestmark = pytest.mark.usefixtures("opted_in")

PROSE = say("Here is my summary.")


@pytest.fixture
def later(monkeypatch):
    """A function that moves the clock on by some seconds."""

    def advance(seconds):
        before = clock.now
        monkeypatch.setattr(clock, "now", lambda: before() + int((seconds + 1) * clock.SECOND))

    return advance


@pytest.mark.parametrize("status", [429, 500, 529])
def test_a_busy_server_is_asked_once_for_each_ever_longer_wait(box, model, later, status):
    model.replies += [fail(status, "error", "busy")] * 3
    waits = [model.live(work(model.session()))]
    for _ in range(2):
        model.wake()  # too early
        later(waits[-1])
        waits.append(model.wake())

    assert len(model.requests) == 3
    assert 0 < waits[0] < waits[1] < waits[2]
    assert str(status) in problems.current(box.home)["distiller"]
    assert box.sql("SELECT author FROM observations") == [("rules",)]

    later(waits[-1])
    assert model.wake() is None
    assert stats(box.home).distiller.distilled_turns == 1
    assert problems.current(box.home) == {}


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured_even_when_the_settings_change(box, model, as_date):
    header = formatdate(clock.now() / clock.SECOND + 600, usegmt=True) if as_date else "600"
    model.replies.append(fail(429, "rate_limit_error", "slow down", {"retry-after": header}))
    model.live(work(model.session()))
    box.configure(COMPRESSOR="api", MODEL="another")

    assert 400 < model.wake() <= 600
    assert len(model.requests) == 1


def test_a_timeout_backs_off_and_counts_against_the_budget(box, model, monkeypatch):
    monkeypatch.setattr(distiller, "TIMEOUT", 0.05)
    model.replies.append(lambda _: threading.Event().wait())

    assert model.live(work(model.session())) > 0
    spent = stats(box.home).distiller
    assert (spent.failed_turns, spent.tokens_total > 4000) == (0, True)


def test_one_timeout_after_a_long_outage_brings_no_long_wait(box, model, later, monkeypatch):
    model.replies += [fail(529, "overloaded_error", "busy")] * 3
    later(model.live(work(model.session())))
    for _ in range(2):
        later(model.wake())
    monkeypatch.setattr(distiller, "TIMEOUT", 0.05)
    model.replies.append(lambda _: threading.Event().wait())

    assert model.wake() <= 60


def test_a_server_that_cannot_be_reached_costs_nothing(box, model, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert model.live(work(model.session())) > 0

    assert stats(box.home).distiller.tokens_total == 0


@pytest.mark.parametrize(
    ("refusal", "cure"),
    [
        (fail(401, "authentication_error", "invalid key sesame"), "API_KEY"),
        (fail(404, "not_found_error", "model"), "MODEL"),
        (fail(400, "invalid_request_error", "Your credit balance is too low"), "credit"),
    ],
)
def test_what_only_the_user_can_mend_pauses_and_is_told_once(box, model, later, refusal, cure):
    box.configure(COMPRESSOR="api", API_KEY="sesame")
    model.replies += [refusal] * 2

    later(model.live(work(work(model.session()), "feed")))
    (notice,) = problems.take_notices(box.home)
    model.wake()
    model.wake()

    assert cure in notice
    assert (len(model.requests), problems.take_notices(box.home)) == (2, [])
    assert model.requests[0].headers["authorization"] == "Bearer sesame"
    assert [path.name for path in box.files_holding("sesame")] == ["settings.json"]

    box.configure(COMPRESSOR="api", API_KEY="another")
    model.wake()
    assert stats(box.home).distiller.distilled_turns == 2


def test_without_a_key_nothing_is_sent(box, model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    model.live(work(model.session()))

    assert "no API key" in problems.current(box.home)["distiller"]
    assert model.requests == []


@pytest.mark.parametrize(
    "bad",
    [
        PROSE,
        replace(say(json.dumps(answer())), stop_reason="refusal"),
        replace(say('{"notes": ['), stop_reason="max_tokens"),
    ],
    ids=["prose", "refusal", "cut off"],
)
def test_a_bad_answer_is_retried_once_then_counted_and_left(box, model, bad):
    model.replies += [bad, bad, bad]
    script = work(work(model.session()), "feed")

    model.live(script)
    model.live(script.end())

    spent = stats(box.home).distiller
    assert (spent.failed_turns, spent.distilled_turns, spent.tokens_total) == (1, 1, 4 * 1050)


def test_an_outage_between_two_bad_answers_grants_no_third(box, model, later):
    model.replies += [PROSE, fail(529, "overloaded_error", "busy"), PROSE]

    later(model.live(work(model.session())))
    model.wake()

    assert (stats(box.home).distiller.failed_turns, len(model.requests)) == (1, 3)


def test_a_rejected_turn_is_reported_without_the_key(box, model):
    model.replies.append(fail(413, "request_too_large", "dummy sent nonsense"))

    model.live(work(model.session()))

    assert "… sent nonsense" in stats(box.home).distiller.problem
    assert (stats(box.home).distiller.failed_turns, len(model.requests)) == (1, 1)


def test_turns_wait_out_a_refusal_that_concerns_the_whole_account(box, model, later):
    model.replies += [fail(400, "invalid_request_error", "This organization is disabled")] * 9
    wait = model.live(work(work(model.session()), "feed"))
    notices = []
    while wait:
        later(wait)
        notices += problems.take_notices(box.home)
        wait = model.wake()

    assert ["organization is disabled" in notice for notice in notices] == [True]
    spent = stats(box.home).distiller
    assert (spent.distilled_turns, spent.failed_turns) == (2, 0)


def test_a_model_that_is_never_of_use_is_left_alone_and_the_user_told(box, model):
    model.replies += [PROSE] * 10
    script = model.session()
    for topic in ("feed", "sitemap", "login", "search", "tags"):
        work(script, topic)

    assert model.live(script) >= 900
    assert "no usable answer" in problems.take_notices(box.home)[0]
    assert len(model.requests) == 6


@pytest.fixture
def client(box, monkeypatch):
    """A function that has the distiller run a program as Claude Code."""

    def use(program):
        monkeypatch.setattr(distiller, "Child", Child)
        box.configure(COMPRESSOR="claude", CLAUDE_PATH=str(program))

    return use


def test_claude_code_is_understood_with_verbose_on_and_gets_the_gateways_headers(
    box, model, claude, client, monkeypatch
):
    client(claude)
    box.config.mkdir()
    (box.config / "settings.json").write_text('{"verbose": true}')
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Team: blog")

    model.live(work(model.session()))

    spent = stats(box.home).distiller
    assert (spent.distilled_turns, spent.tokens_total) == (1, 1050)
    assert model.requests[0].headers["x-team"] == "blog"


def test_a_client_that_prints_nonsense_is_counted_and_asked_ever_more_rarely(
    box, model, client, later, monkeypatch
):
    program, calls = box.root / "claude", box.root / "calls"
    program.write_text(f'#!/bin/sh\necho "$CLAUDE_CODE_USE_BEDROCK $AWS_REGION" | tee -a {calls}')
    program.chmod(0o700)
    client(program)
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")

    model.live(work(model.session()))
    for _ in range(4):  # an hour
        later(900)
        model.wake()

    assert calls.read_text().splitlines() == ["1 eu-west-1"] * 4
    assert stats(box.home).distiller.tokens_total > 4 * 4000
    assert ["CLAUDE_PATH" in notice for notice in problems.take_notices(box.home)] == [True]


def choke_on_the_sitemap(request, status=500):
    return fail(status, "api_error", "oops") if "sitemap.py" in request.text else answer()


@pytest.mark.parametrize("status", [400, 500])
def test_a_turn_that_the_server_always_fails_on_blocks_no_other(box, model, later, status):
    model.replies += [partial(choke_on_the_sitemap, status=status)] * 9
    wait = model.live(work(work(model.session()), "feed"))
    for _ in range(3):
        later(wait)
        wait = model.wake()

    spent = stats(box.home).distiller
    assert (wait, spent.distilled_turns, spent.failed_turns) == (None, 1, 1)


def test_by_hand_such_a_turn_is_left_for_another_run(box, model, monkeypatch):
    monkeypatch.setattr(distiller, "FIRST_BACKOFF", 0)
    model.replies += [choke_on_the_sitemap] * 9
    work(work(model.session()), "feed").store(box)

    tally = on_demand.distill(box.home, on_demand.plan(box.home, "blog", "")[0])

    assert (tally.distilled, tally.failed, tally.left) == (1, 0, 1)
    assert "500" in tally.stopped
