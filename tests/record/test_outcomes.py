"""How a call ended, where its first result doesn't say."""

import os

import pytest

from tests.record.doing import by_hooks, by_import, column, outputs
from tests.rig.drive import run_session
from tests.rig.mock_api import call, say
from tests.sandbox import Sandbox, eventually
from tests.scripts import Script
from tests.test_projects import git, repository

VERDICT = "1 failed, 2 passed in 0.1s"
by_either = pytest.mark.parametrize("source", [by_hooks, by_import])


def calls(box):
    return box.sql("SELECT outcome, passed FROM observations ORDER BY at")


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def long_output(box, path, command="pytest -q"):
    response = {"stdout": "collected", "persistedOutputPath": str(path)}
    return Script(box.project).prompt("Test").call("Bash", {"command": command}, response)


@by_either
def test_a_command_in_the_background_has_no_outcome_until_it_ends(box, source):
    script = Script(box.project).prompt("Test").in_background("pytest -q")
    file = box.root / f"claude-1000/blog/{script.id}/tasks/b1.output"
    source(box, script.in_background("make lint", "b2"))
    ids, before = column(box, "SELECT id FROM observations"), calls(box)

    source(box, script.task_ended(1, output_file=saved(file, VERDICT)).task_ended(0, "b2"))

    assert before == [("unknown", 0), ("unknown", 0)]
    assert calls(box) == [("failed", 0), ("ok", 1)]
    assert outputs(box)[0] == f"Exit code 1\n{VERDICT}"
    assert column(box, "SELECT id FROM observations") == ids
    assert column(box, "SELECT content FROM user_prompts") == ["Test"]


def test_a_task_that_ends_before_its_call_is_seen_still_gets_its_output(box):
    script = Script(box.project).prompt("Test").in_background("pytest -q")
    file = saved(box.root / f"claude-1000/blog/{script.id}/tasks/b1.output", VERDICT)
    del script.task_ended(1, output_file=file).payloads[-2]
    by_hooks(box, script)

    script.store(box)

    assert (calls(box), outputs(box)) == ([("failed", 0)], [f"Exit code 1\n{VERDICT}"])


def test_an_older_clients_task_is_traced_by_its_own_id(box):
    script = Script(box.project).prompt("Test").in_background("pytest").task_ended(2)
    text = script.records[-1]["message"]["content"]
    script.records[-1]["message"]["content"] = text.replace("tool-use-id", "other")
    report = {"task": {"task_id": "b2", "status": "completed", "exitCode": 0, "output": "3 passed"}}
    script.in_background("cargo test", "b2").call("TaskOutput", {"task_id": "b2"}, report).store(
        box
    )

    assert calls(box)[:2] == [("failed", 0), ("ok", 1)]


@by_either
def test_a_background_subagents_answer_is_its_calls_result(box, source):
    script = Script(box.project).prompt("Look")
    script.call("Agent", {"description": "Look"}, {"status": "async_launched", "agentId": "a1"})
    call_id = script.payloads[-1]["tool_use_id"]
    script.prompt(
        f"<task-notification>\n<tool-use-id>{call_id}</tool-use-id>\n<status>completed</status>\n"
        "<result>No index on &lt;posts&gt;.</result>\n</task-notification>"
    )

    source(box, script)

    assert (calls(box), outputs(box)) == ([("ok", 1)], ["No index on <posts>."])


@by_either
def test_the_end_of_long_output_is_read_within_bounds(box, source):
    text = "collected\n" + "a line of no interest\n" * 100_000 + VERDICT
    file = saved(box.config / "projects/blog/s/tool-results/b.txt", text)

    source(box, long_output(box, file))

    (output,) = outputs(box)
    assert output.startswith("collected") and output.endswith(VERDICT) and len(output) < 20_000
    assert calls(box) == [("ok", 0)]


def test_saved_output_is_found_beside_a_transcript_that_has_moved(box):
    saved(box.root / "transcripts/s/tool-results/b.txt", f"collected\n{VERDICT}")

    long_output(box, "C:\\Users\\me\\.claude\\projects\\blog\\s\\tool-results\\b.txt").store(box)

    assert outputs(box) == [f"collected\n{VERDICT}"]


def test_no_file_outside_the_clients_folder_is_read(box):
    diary = saved(box.root / "home/tool-results/diary.txt", "Dear diary, I have a secret.")
    results = box.config / "projects/blog/s/tool-results"
    results.mkdir(parents=True)
    (results / "link.txt").symlink_to(diary)
    (results.parent.parent / "linked").symlink_to(diary.parent.parent)
    os.mkfifo(results / "pipe.txt")
    neighbour = saved(results.parent / "other.jsonl", diary.read_text())
    paths = (diary, results / "link.txt", results / "pipe.txt", neighbour, "\0/tool-results/x")
    paths += (results / "../../../../../../home/tool-results/diary.txt",)
    paths += (results.parent.parent / "linked/tool-results/diary.txt",)
    for path in paths:
        by_hooks(box, long_output(box, path))
    script = Script(box.project).in_background("ls")
    by_hooks(box, script.task_ended(0, output_file=diary))

    assert outputs(box) == ["collected"] * len(paths) + [""]


def test_late_output_is_screened_like_any_other(box):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    folder = box.config / "projects/blog/s/tool-results"
    by_hooks(box, long_output(box, saved(folder / "a", f"{token} <private>lilac</private> end")))
    by_hooks(box, long_output(box, saved(folder / "b", "COLOUR=lilac and more"), "cat .env"))

    assert outputs(box)[0].endswith("end")
    assert box.files_holding(token) == box.files_holding("lilac") == []


def test_the_real_clients_hooks_and_transcript_give_the_same_outcomes(box, claude, monkeypatch):
    git(repository(box.project), "checkout", "-b", "fix/refunds")
    tool = saved(box.root / "bin/pytest", f"#!/bin/sh\necho '{VERDICT}'\nexit 1\n")
    tool.chmod(0o755)
    monkeypatch.setenv("HOME", str(box.root))  # the rig wants a home other than its caller's
    box.run("install")
    steps = [
        call("Bash", {"command": "pytest", "run_in_background": True}),
        call("Bash", {"command": "pytest | tail -1"}),
        call("Bash", {"command": "seq 1 30000; echo the end"}),
        call("WebSearch", {"query": "refunds"}),  # which nobody has allowed
    ]
    passed = {name: value for name, value in box.env.items() if name.startswith("MEMLOG_")}
    run_session(
        "Run the tests",
        lambda _: steps.pop(0) if steps else say("Done."),
        home=box.user,
        project=box.project,
        env=passed | {"PATH": f"{tool.parent}{os.pathsep}{box.env['PATH']}"},
        args=["--allowedTools", "Bash"],
        timeout=180,
    )
    rows = "SELECT key, title, outcome, branch FROM observations ORDER BY key"

    eventually(lambda: [o for o, _ in calls(box)] == ["failed", "failed", "ok", "declined"])
    eventually(lambda: outputs(box)[0].endswith(VERDICT))
    assert outputs(box)[2].endswith("the end")
    assert column(box, "SELECT DISTINCT branch FROM observations") == ["fix/refunds"]
    with Sandbox(box.root / "other") as other:
        other.run("import", box.config / "projects")
        assert (other.sql(rows), outputs(other)) == (box.sql(rows), outputs(box))
