import io

import pytest

from memlog.cli import output
from memlog.cli.distill import offer_compressor
from memlog.errors import MemlogError
from memlog.settings import saved_settings
from tests.distill.model import work
from tests.scripts import Script


def test_distill_states_the_cost_and_sends_only_when_told_to(box, model):
    work(work(model.session()), "feed").store(box)
    work(Script(box.root / "shop"), "basket").store(box)
    assert "COMPRESSOR" in box.run("distill", "--yes", check=False).stderr
    assert box.json("distill", "--dry-run", "--all-projects")["estimate"]["turns"] == 3
    box.configure(COMPRESSOR="api")

    unasked = box.run("distill", check=False)

    assert (unasked.returncode, model.requests) == (1, [])
    assert "2 turns in 1 session: 2 calls to claude-haiku-5-5, about 4," in unasked.stderr

    done = box.json("distill", "--yes", "--project", "blog")["done"]

    assert (done["distilled"], done["tokens"], len(model.requests)) == (2, 2100, 2)
    assert "nothing to distil" in box.run("distill").stdout
    assert "2,100 of 200,000 today" in box.run("stats").stdout


def test_distill_keeps_to_the_budget(box, model):
    work(model.session()).store(box)
    box.configure(COMPRESSOR="api", DAILY_TOKEN_BUDGET=0)

    stopped = box.run("distill", "--yes", check=False)

    assert (stopped.returncode, model.requests) == (1, [])
    assert "Raise DAILY_TOKEN_BUDGET" in stopped.stderr


def test_stats_counts_records_and_the_users_own_ratio(box):
    assert box.json("stats")["compression"]["ratio"] is None
    box.configure(API_KEY="sesame")
    work(Script(box.project).prompt("Look").read("big.txt", "word\n" * 4000)).store(box)

    printed = box.run("stats", "--json").stdout + box.run("stats").stdout
    found = box.json("stats")

    assert found["kinds"] == {"prompt": 2, "reply": 1, "observation": 2, "summary": 1, "memory": 0}
    assert found["types"] == {"discovery": 1, "change": 1}
    assert found["compression"]["raw"] >= 20_000
    assert found["compression"]["ratio"] > 40
    assert min(found["disk"][part] for part in ("log", "tables", "keyword")) > 0
    assert "sesame" not in printed


def test_a_choice_is_saved_with_a_word_on_what_is_sent(home, capsys):
    offer_compressor(home, "claude")

    printed = capsys.readouterr()
    assert saved_settings(home) == {"COMPRESSOR": "claude"}
    assert (printed.out, "your prompts" in printed.err) == ("", True)
    with pytest.raises(MemlogError, match="rules, api or claude"):
        offer_compressor(home, "magic")


def test_without_a_terminal_nothing_is_asked_or_saved(home, capsys):
    offer_compressor(home, None)

    assert (saved_settings(home), tuple(capsys.readouterr())) == ({}, ("", ""))


def test_on_a_terminal_it_asks_once_and_the_default_is_rules(home, monkeypatch, capsys):
    monkeypatch.setattr(output, "is_interactive", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("magic\n\n"))

    offer_compressor(home, None)
    offer_compressor(home, None)

    assert capsys.readouterr().err.count("Who should write") == 1
    assert saved_settings(home) == {"COMPRESSOR": "rules"}
