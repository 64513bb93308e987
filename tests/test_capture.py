"""Hooks and transcripts, alone and together."""

import csv
import json
import shutil

import pytest
from msgspec.structs import replace

from memlog.agents.claude_code import read_transcript
from memlog.agents.reader import Cursor
from memlog.capture import spool
from memlog.capture.ingest import ingest, read_delivery
from memlog.events import ToolCalled
from memlog.exchange.importers import importing
from memlog.jsonl import Tally
from memlog.projections import updating
from tests.sandbox import MY_BLOG, Sandbox, eventually
from tests.scripts import Script

INTERRUPTED = "claude-code:toolu_a6ba44e83ade43cca3c0a1e6"  # no hook fires for it
WIRED = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "PostCompact",
    "SessionEnd",
)


def recorded_payloads():
    lines = [
        line
        for path in sorted((MY_BLOG / "hooks").iterdir())
        for line in path.read_bytes().splitlines()
    ]
    return [line for line in lines if json.loads(line)["hook_event_name"] in WIRED]


def by_hooks(box):
    with box.no_worker():
        for payload in recorded_payloads():
            box.hook(payload, event="Recorded")
    ingest(box.home)


def by_transcripts(box):
    importing.import_paths(box.home, [MY_BLOG / "transcripts"])


def what_both_sources_carry(box):
    updating.update(box.home)
    return (
        box.sql("SELECT sdk_session_id, project, status FROM sdk_sessions ORDER BY 1"),
        box.sql("SELECT session_id, prompt_number, given, content FROM user_prompts ORDER BY 1, 2"),
        box.sql(
            """SELECT key, session_id, prompt_number, type, title, narrative, facts,
               files_read, files_modified
               FROM observations WHERE key != ? ORDER BY key""",
            INTERRUPTED,
        ),
        box.sql("SELECT session_id, completed, next_steps FROM session_summaries ORDER BY 1"),
        box.sql("SELECT session_id, content FROM replies WHERE type = 'compaction'"),
    )


def test_hooks_and_transcripts_give_the_same_records_alone_and_in_either_order(tmp_path):
    outcomes = []
    ways = (
        [by_hooks],
        [by_transcripts],
        [by_hooks, by_transcripts],
        [by_transcripts, by_hooks, by_transcripts],
    )
    for number, sources in enumerate(ways):
        with Sandbox(tmp_path / str(number)) as box:
            for source in sources:
                source(box)
                updating.update(box.home)
            outcomes.append(what_both_sources_carry(box))
            if by_transcripts in sources:
                assert box.sql("SELECT count(*), count(DISTINCT content) FROM replies") == [
                    (17, 17)
                ]

    assert [len(rows) for rows in outcomes[0]] == [5, 12, 28, 5, 1]
    assert outcomes[1:] == [outcomes[0]] * 3


def test_a_call_has_one_payload_whichever_source_saw_it():
    def calls(events):
        return {
            e.key: e.body for e in events if isinstance(e.body, ToolCalled) and e.key != INTERRUPTED
        }

    deliveries = [
        spool.Delivery("1-a", "claude-code", "", "", "", payload) for payload in recorded_payloads()
    ]
    hooked = calls(event for delivery in deliveries for event in read_delivery(delivery)[0])
    paths = (MY_BLOG / "transcripts").rglob("*.jsonl")

    read = calls(event for path in paths for event in read_transcript(path, Cursor(), Tally()))

    assert read.keys() == hooked.keys()
    for key, call in hooked.items():
        # The client fills in a tool's default arguments for hooks only.
        assert replace(read[key], input=call.input | read[key].input) == call
    assert not [call for call in hooked.values() if "memlog" in call.tool]


def test_the_documented_queries_work_as_written(box):
    box.run("import", MY_BLOG / "transcripts")
    session = "6c4e1129-4011-431f-81e3-0c9d93c913de"

    sessions = box.sql(
        "SELECT sdk_session_id, project, status, created_at, completed_at "
        "FROM sdk_sessions ORDER BY created_at DESC LIMIT 5"
    )
    notes = box.sql(
        "SELECT id, title, type, tool_name, created_at "
        "FROM observations WHERE session_id = ? ORDER BY prompt_number",
        session,
    )
    prompts = box.sql(
        "SELECT prompt_number, content FROM user_prompts "
        "WHERE session_id = ? ORDER BY prompt_number",
        session,
    )
    summaries = box.sql(
        "SELECT request, investigated, completed, next_steps FROM session_summaries"
    )

    assert sessions[-1][:3] == (session, "my-blog", "completed")
    assert sessions[-1][3].startswith("2026-12-25T20:24:")
    assert [title for _, title, type_, *_ in notes if type_ == "bugfix"] == [
        "Changed migrations/002_comments.sql"
    ]
    assert prompts[2:] == [(3, "Write the cascade test now."), (4, "Which migrations do we have?")]
    steps = {step for *_, steps in summaries for step in json.loads(steps)}
    assert {"Add an index on `comments.post_id`.", "Build the moderation page."} <= steps
    assert not [step for step in steps if "test for the cascade" in step]


def test_a_fork_read_before_its_parent_takes_none_of_its_history(box):
    folder = MY_BLOG / "transcripts/-home-dev-my-blog"
    importing.import_paths(box.home, [next(folder.glob("ad3f*.jsonl")), folder])
    updating.update(box.home)

    assert box.sql("SELECT content FROM user_prompts WHERE session_id LIKE 'ad3f%'") == [
        ("Would soft deletes have been better? Just think, don't change anything.",)
    ]


def test_real_transcripts_import_with_their_counts_of_calls(box, public_data):
    folder = public_data("real-transcripts")
    total = 0
    for row in csv.DictReader((folder / "counts.tsv").read_text().splitlines(), delimiter="\t"):
        assert importing.import_paths(box.home, [folder / row["folder"]]).unreadable == 0
        updating.update(box.home, ["tables"])
        total += int(row["answered_tool_calls"])
        assert box.sql("SELECT count(*) FROM observations") == [(total,)]

    assert box.json("import", folder)["new"] == 0
    assert box.sql("SELECT count(*) FROM projects") == [(6,)]


def test_the_same_words_twice_are_two_prompts_however_they_arrive(box):
    script = (
        Script(box.project).prompt("yes").reply("Done.").prompt("yes").edit("a.py").reply("Done.")
    )
    with box.no_worker():
        script.fire(box)
    ingest(box.home)
    updating.update(box.home)
    ids = box.sql("SELECT id FROM user_prompts ORDER BY prompt_number")

    script.store(box)

    assert box.sql("SELECT id FROM user_prompts ORDER BY prompt_number") == ids
    assert box.sql("SELECT prompt_number FROM replies ORDER BY at") == [(1,), (2,)]
    assert box.sql("SELECT prompt_number FROM observations") == [(2,)]


def test_the_worker_heals_a_session_from_its_transcript(box):
    script = Script(box.project).prompt("Add a feed").edit("feed.py").reply("Added the feed.")
    stop = script.payloads[-1] | {
        "transcript_path": str(script.write(box.config / "projects/blog"))
    }

    box.hook(stop)

    eventually(lambda: box.sql("SELECT files_modified FROM observations") == [('["feed.py"]',)])
    assert box.sql("SELECT content FROM user_prompts") == [("Add a feed",)]
    assert box.sql("SELECT content FROM replies") == [("Added the feed.",)]


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n\r\n"),
        lambda data: data.rstrip(b"\n"),
    ],
    ids=["bom", "crlf-and-blank-lines", "no-last-newline"],
)
def test_a_transcript_reads_the_same_however_it_was_saved(box, resave):
    path = Script(box.project).prompt("Add a café page").edit("a.py").reply("Done.").write(box.root)
    path.write_bytes(resave(path.read_bytes()))

    tally = importing.import_paths(box.home, [path])

    assert (tally.events, tally.unreadable) == (3, 0)


def test_torn_lines_and_unknown_records_cost_only_themselves(box):
    script = Script(box.project).prompt("One").reply("Uno").prompt("Two").reply("Dos")
    lines = [json.dumps(record) for record in script.records]
    junk = [
        '{"type": "hologram", "sessionId": "x"}',
        lines[0][:40],
        "[1]",
        '{"type": "user", "message": 7}',
    ]
    (box.root / "t.jsonl").write_text("\n".join([*lines[:2], *junk, *lines[2:], lines[3][:-9]]))

    done = box.run("import", box.root / "t.jsonl")

    assert "Skipped 1 record with no event and 3 unreadable" in done.stdout
    assert "t.jsonl, byte" in done.stderr
    assert box.sql("SELECT content FROM user_prompts ORDER BY prompt_number") == [
        ("One",),
        ("Two",),
    ]


def test_import_finds_the_users_transcripts_and_explains_a_wrong_file(box):
    shutil.copytree(MY_BLOG / "transcripts", box.config / "projects")
    (box.root / "notes.txt").write_text("shopping list")

    assert box.json("import")["files"] == 7
    assert "not a transcript" in box.run("import", box.root / "notes.txt", check=False).stderr
    assert "does not exist" in box.run("import", "nowhere", check=False).stderr


def test_odd_payloads_are_stored_or_set_aside_and_hold_nothing_up(box):
    secret = "sk-" + "ant-api03-" + "Zq8" * 14
    script = Script(box.project).bash("cat nul", "a\0b").bash("cat half", "x\ud83dy")
    script.bash("cat huge", "first line\n" + "0123456789 words\n" * 3_000_000 + "last line")
    nested = json.dumps(Script(box.project).call("mcp__deep__tool", {"a": "@"}).payloads[-1])
    unreadable = [
        b"",
        f"not JSON {secret}".encode(),
        b"[]",
        b"{}",
        nested.replace('"@"', "[" * 50_000 + "]" * 50_000).encode(),
    ]
    with box.no_worker():
        for payload in (*unreadable, nested.replace('"@"', "[" * 200 + "]" * 200).encode()):
            box.hook(payload, event="PostToolUse")
        for payload in script.payloads[1:]:
            box.hook(payload)

    box.run("catch-up", check=False)

    status = box.json("status")
    assert (status["spooled"], status["set_aside"]) == (0, len(unreadable))
    assert box.sql("SELECT count(*) FROM observations") == [(4,)]
    assert box.files_holding(secret) == []
    huge = box.json("show", box.sql("SELECT max(id) FROM observations")[0][0])["results"][0][
        "call"
    ]["output"]
    assert (huge[:10], huge[-9:], len(huge) <= 8000) == ("first line", "last line", True)
