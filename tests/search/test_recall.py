"""A guard against a large loss of recall. benchmarks/recall.py measures it in full."""

import json
from os.path import getsize
from statistics import mean

from tests.search.asking import ask

SESSIONS = 30  # the shortest, since embedding takes most of the time
FLOOR = 0.7  # of questions whose session comes first; 25 of 31 did when this was set


def test_search_finds_the_session_that_a_real_question_is_about(box, public_data):
    folder = public_data("coding-recall")
    transcripts = sorted(folder.glob("transcripts/*/*.jsonl"), key=getsize)[:SESSIONS]
    sessions = {path.stem for path in transcripts}
    questions = map(json.loads, (folder / "questions.jsonl").read_bytes().splitlines())
    questions = [each for each in questions if sessions.intersection(each["sessions"])]
    box.use_model()
    box.run("import", *transcripts)
    box.run("catch-up")

    def is_answered(question):
        found = ask(box, question["question"], mode="hybrid", by_session=True, limit=1)
        assert not found.degraded
        return any(hit.session_id in question["sessions"] for hit in found.results)

    assert mean(map(is_answered, questions)) >= FLOOR
