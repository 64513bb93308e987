"""Sessions that are unusual, but that some client or gateway really produces."""

import json

from memlog.agents.claude_code import transcripts
from memlog.agents.reader import Cursor
from memlog.jsonl import Tally
from tests.scripts import Script


def test_calls_that_are_numbered_afresh_in_each_session_are_all_kept_once(box):
    for name in ("a.py", "b.py"):
        script = Script(box.project).prompt("Edit").edit(name)
        call_id = script.payloads[-1]["tool_use_id"]
        script.records, script.payloads = json.loads(
            json.dumps([script.records, script.payloads]).replace(call_id, "call_0")
        )
        with box.no_worker():
            box.hook(script.payloads[-1])
        script.store(box)

    assert box.sql("SELECT title FROM observations ORDER BY id") == [
        ("Changed a.py",),
        ("Changed b.py",),
    ]


def test_a_time_out_of_range_costs_only_its_record(box):
    script = Script(box.project).prompt("Ancient").prompt("Recent").reply("Fine")
    script.records[0]["timestamp"] = "0001-01-01T00:00:00+01:00"

    tally = box.json("import", script.write(box.root))

    assert tally["unreadable"] == 1
    assert box.sql("SELECT content FROM user_prompts") == [("Recent",)]


def test_a_result_of_an_unexpected_shape_is_still_recorded(box):
    script = Script(box.project).prompt("Look").call("Grep", {"pattern": "x"}, {"filenames": 3})
    script.call("WebSearch", {"query": "x"}, {"results": 5}).store(box)

    assert box.sql("SELECT count(*) FROM observations") == [(2,)]


def test_a_long_turn_is_read_on_from_its_last_result(box):
    script, cursor = Script(box.project).prompt("Go").edit("a.py").edit("b.py"), Cursor()
    turn = script.records[0]["promptId"]

    def read_on():
        for record in script.records:
            record.update({"promptId": turn} if record["type"] == "user" else {})
        return list(transcripts.read_transcript(script.write(box.root), cursor, Tally()))

    assert len(read_on()) == 3
    script.edit("c.py").reply("Done")
    call, reply = read_on()

    assert (call.body.edits[0].path[-4:], reply.turn) == ("c.py", turn)
