import pytest

from tests.context.telling import answered
from tests.scripts import Script


@pytest.fixture
def told(box):
    """An earlier session, and one that was told of it."""
    (box.project / "webhook.py").touch()
    earlier = Script(box.project).prompt("Make the zanzibar webhook idempotent").edit("webhook.py")
    earlier.reply("The zanzibar webhook is idempotent now, by its event id.").store(box)
    Script(box.project).prompt("Resize the product photos").edit("photos.py").store(box)
    now = Script(box.project, start="2100-01-01").prompt("The zanzibar webhook times out")
    texts = [answered(box, payload) for payload in now.payloads]
    now.edit("webhook.py").store(box)
    return earlier, now, texts


def test_a_session_shows_what_it_was_told_and_the_statistics_add_it_up(box, told):
    _, now, texts = told

    shown = box.json("context", "--session", now.id[:8])

    assert [(each["moment"], each["text"]) for each in shown["told"]] == [
        ("start", texts[0]),
        ("prompt", texts[1]),
    ]
    assert box.json("stats")["told"] == {
        "sessions": 1,
        "tokens": shown["tokens"],
        "briefings": 1,
        "lessons": 0,
        "lesson_tokens": 0,
    }


def test_forget_and_purge_cover_what_was_told(box, told):
    earlier, now, _ = told

    box.run("forget", "--session", earlier.id, "--yes")
    shown = box.run("context", "--session", now.id).stdout
    box.run("purge", "--yes")

    assert "Resize the product photos" in shown
    assert "idempotent" not in shown
    assert "webhook.py" not in shown
    assert box.files_holding("idempotent") == []


def test_asking_what_would_be_told_records_nothing(box):
    Script(box.project).prompt("Make the webhook idempotent").store(box)

    box.run("context", "--prompt", "The webhook is not idempotent")

    assert not list(box.home.state.rglob("*.jsonl"))
