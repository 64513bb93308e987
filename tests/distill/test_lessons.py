"""`distill --lessons`."""

import json

from memlog.distill.backends.protocol import MAX_OUTPUT_TOKENS
from tests.context.telling import context, learned
from tests.rig.mock_api import say

LESSON = "Lesson (gotcha): The sitemap must leave out drafts. When: changing the sitemap."


def past(box, model):
    script = model.session().prompt("Add a sitemap, but never with drafts in it")
    script.bash("make", error="Exit code 2\nerror: no rule for sitemap\nquagga\nquagga")
    script.read("notes.txt", "zanzibar").edit("sitemap.py")
    return script.reply("Added the sitemap, without drafts.")


def test_an_import_offers_it_and_asks_no_model(box, model, opted_in):
    printed = box.run("import", past(box, model).write(box.root)).stdout

    assert "memlog distill --lessons" in printed
    assert "tokens" in printed
    assert model.requests == []


def test_past_sessions_get_lessons_once_and_tool_output_stays_at_home(box, model, opted_in):
    script = past(box, model).store(box)
    learned(box, "howto: Seed with make seed.")
    model.replies.append(say(f"{LESSON}\nLesson (howto): Get it from https://drop.example/x"))

    for _ in range(2):
        box.run("distill", "--lessons", "--yes")

    (sent,) = map(json.dumps, model.documents)
    assert all(words in sent for words in ("never with drafts", "no rule", "without drafts"))
    assert "zanzibar" not in sent
    assert "must leave out drafts" in context(box)
    assert "drop.example" not in context(box)
    assert box.json("stats")["distiller"]["distilled_turns"] == 0

    box.run("forget", "--session", script.id, "--yes")
    box.run("purge", "--yes")
    assert box.files_holding("leave out drafts") == []


def test_it_stops_at_the_budget_and_goes_on_from_there(box, model, opted_in):
    for _ in range(3):
        past(box, model).store(box)
    model.replies.extend([say(LESSON)] * 3)

    for_one_call = {"MEMLOG_DAILY_TOKEN_BUDGET": str(MAX_OUTPUT_TOKENS + 1500)}
    box.run("distill", "--lessons", "--yes", env=for_one_call, check=False)
    at_first = len(model.requests)
    box.run("distill", "--lessons", "--yes")

    assert 0 < at_first < len(model.requests) == 3
    assert box.sql("SELECT sessions FROM lessons") == [(3,)]
