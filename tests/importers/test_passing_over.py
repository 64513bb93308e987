import json
import os

import pytest

from memlog.exchange.importers.importing import passed_over
from tests.agents import test_codex as codex
from tests.agents import test_gemini as gemini
from tests.agents.reading import write
from tests.record.doing import imported
from tests.scripts import Script


def test_import_names_each_file_and_kind_of_record_that_it_does_not_know(box):
    folder, script = box.root / "transcripts", Script(box.project).prompt("Go")
    script.records += [{"type": "hologram"}, {"type": "hologram"}, {"type": "last-prompt"}]
    script.write(folder)
    write(folder / "rollout.jsonl", [codex.meta(), codex.record("response_item", type="dream")])
    write(folder / "session-1.jsonl", [gemini.HEADER, gemini.message("m", "omen", "…")])
    for name in ("notes.txt", "other.json", "other.jsonl", ".DS_Store"):
        (folder / name).write_text('{"a": 1}')

    tally = imported(box, folder)

    assert tally.unknown_records == {
        "Claude Code: hologram": 2,
        "Codex: dream": 1,
        "Gemini CLI: omen": 1,
    }
    lines = list(passed_over(tally))
    assert "3 files" in lines[0]
    assert [line.rpartition("/")[2] for line in lines[1:4]] == [
        *("notes.txt", "other.json", "other.jsonl")
    ]
    assert "2 records" in lines[4] and "hologram" in lines[4]


def test_a_file_that_is_nested_too_deeply_is_passed_over(box):
    (path := box.root / "deep.jsonl").write_text('{"a":' + "[" * 100_000 + "]" * 100_000 + "}")

    assert imported(box, path).unknown_files == [str(path)]


def test_a_pipe_is_refused_as_one(box):
    os.mkfifo(box.root / "export")

    assert "is a pipe" in box.run("import", box.root / "export", check=False).stderr


def test_a_memory_of_a_newer_category_can_be_listed(box):
    box.run("remember", "colour", "teal")
    newer = box.run("export").stdout.replace('"fact"', '"dream"').replace("memlog:", "newer:")
    (box.root / "newer.jsonl").write_text(newer)

    box.run("import", box.root / "newer.jsonl")

    assert [each["category"] for each in box.json("memory", "list")["memories"]] == ["fact"] * 2


def test_geminis_subagent_chats_are_part_of_their_session(box):
    chats = box.root / "tmp/blog/chats"
    (chats / "s1").mkdir(parents=True)
    for name, header in (("session-1", {}), ("s1/helper", {"sessionId": "helper"})):
        listing = gemini.call("glob", {"pattern": "*"}, id="call_0")
        messages = [gemini.message(name, "user", name), gemini.message("m", "gemini", "", listing)]
        chat = gemini.HEADER | header | {"messages": messages}
        (chats / f"{name}.json").write_text(json.dumps(chat, indent=2))

    assert imported(box, box.root / "tmp").unknown_files == []

    assert box.sql("SELECT session_id, subagent FROM observations ORDER BY 2") == [
        ("s1", ""),
        ("s1", "helper"),
    ]
    assert box.sql("SELECT content FROM user_prompts") == [("session-1",)]
    assert gemini.AGENT.companions(chats / "session-1.json") == [chats / "s1/helper.json"]


@pytest.mark.parametrize(
    ("kind", "count", "sign"),
    [
        ("hologram", 20, "many records"),
        ("file-history-delta", 1, "changes to files"),
        ("hologram", 2, None),
        ("bridge-session", 20, None),
    ],
)
def test_a_format_that_has_changed_is_told_once_with_the_clients_version(box, kind, count, sign):
    script = Script(box.project).prompt("Go").reply("Done.")
    script.records[0]["version"] = "9.1"
    script.records += [{"type": kind}] * count
    path = script.write(box.root)

    first, second = imported(box, path), imported(box, path)

    assert [w.startswith(f"Claude Code 9.1 wrote {sign}") for w in first.warnings] == [True] * bool(
        sign
    )
    assert second.warnings == []
