"""`box.hook` asserts that the hook exits 0 with nothing on stderr. Here much else goes wrong."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from memlog import loopback, processes
from memlog.agents.entries import hook_command
from memlog.capture.hook import _delivery
from memlog.capture.ingest import ingest
from memlog.recall.context import told
from tests.sandbox import CHECKOUT, eventually
from tests.scripts import Script


@pytest.fixture
def new(box):
    """A new session, in a project whose last one left a step open."""
    Script(box.project).prompt("Old work").todos(pending=["Finish the archive"]).store(box)
    return Script(box.project).prompt("New work")


def has_context(answer):
    return "Finish the archive" in answer["hookSpecificOutput"]["additionalContext"]


def new_work_arrives(box):
    return eventually(lambda: box.sql("SELECT 1 FROM user_prompts WHERE content = 'New work'"))


def test_a_full_disk_is_told_to_the_user_and_leaves_no_half_payload(box, new):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    command = hook_command(box.home, "claude-code", "SessionStart")
    done = subprocess.run(
        command, shell=True, input=b"{}", env=box.env, capture_output=True, preexec_fn=no_room
    )

    assert (done.returncode, b"can't write to its home" in done.stdout) == (0, True)
    assert list(box.home.spool.iterdir()) == []


def test_a_home_that_cannot_be_written_is_told_to_the_user(box, new):
    (box.root / "file").touch()  # unlike permissions, this stops root too

    answers = new.fire(box, env={"MEMLOG_HOME": str(box.root / "file/memlog")})

    assert "memlog doctor" in answers[0]["systemMessage"]
    assert answers[1] == {}


def test_broken_settings_keep_the_spool_until_they_are_fixed(box, new):
    box.home.settings.write_text('{"EXCLUDED_PROJECTS": ["secret"],')

    start, _ = new.fire(box)

    assert has_context(start)
    assert "settings.json" in start["systemMessage"]
    assert box.json("status")["spooled"] == 2
    box.home.settings.write_bytes(b'\xef\xbb\xbf{\r\n"EXCLUDED_PROJECTS": ["secret"]\r\n}\r\n')
    new_work_arrives(box)
    assert "systemMessage" not in box.hook(new.payloads[0])


def test_a_locked_log_delays_capture_and_loses_nothing(box, new):
    with closing(sqlite3.connect(box.home.events)) as other:
        other.execute("BEGIN IMMEDIATE")
        start, _ = new.fire(box)

    assert has_context(start)
    new_work_arrives(box)


def test_a_hung_worker_is_passed_over_and_doctor_replaces_it(box, new):
    box.run("install")
    box.start_worker()
    eventually(lambda: box.json("status")["problems"])  # it has done its first round
    hung = processes.find(box.home, "worker").pid
    os.kill(hung, signal.SIGSTOP)

    start, _ = new.fire(box)
    findings = {
        found["check"]: found for found in box.json("doctor", "--fix", check=False)["findings"]
    }

    assert has_context(start)
    assert findings["worker"]["message"].endswith("(fixed)")
    assert processes.find(box.home, "worker").pid != hung
    new_work_arrives(box)


def test_the_address_of_a_killed_worker_is_never_taken_for_the_next_one(box):
    for _ in range(3):
        (box.home.create().run / "worker.address").write_text("999999999 1 token 0.1.0")

        started = processes.start(box.home, "memlog.server.worker")
        deadline = time.monotonic() + 60
        while not (found := processes.find(box.home, "worker")) and time.monotonic() < deadline:
            pass

        assert found.pid == started
        processes.stop(box.home, "worker")


def test_an_answer_that_is_too_late_is_none_and_counts_as_untold(box, new):
    box.start_worker()
    worker = processes.find(box.home, "worker")
    start = _delivery("claude-code", "SessionStart", json.dumps(new.payloads[0]).encode())

    assert loopback.post(worker, f"/hook?until={time.time()}", start, 60) is None
    assert not told.remembered(box.home, new.id)
    answer = loopback.post(worker, f"/hook?until={time.time() + 60}", start, 60)
    assert has_context(json.loads(answer))
    assert told.remembered(box.home, new.id)


def test_a_clock_that_steps_back_loses_and_doubles_nothing(box):
    script = Script(box.project).prompt("First").edit("a.py").prompt("Second").edit("b.py")
    with box.no_worker():
        for payload in script.payloads[1:]:
            box.hook(payload)
    for path in sorted(box.home.spool.iterdir())[2:]:  # as if the clock had been set back an hour
        stamp, rest = path.name.split("-")
        earlier = f"{int(stamp) - 3_600_000_000:017d}-{rest}"
        path.with_name(earlier).write_bytes(
            path.read_bytes().replace(path.name.encode(), earlier.encode())
        )
        path.unlink()
    ingest(box.home)

    script.store(box)

    turns = (
        "SELECT content, files_modified FROM user_prompts JOIN observations USING (prompt_number)"
    )
    assert sorted(box.sql(turns)) == [("First", '["a.py"]'), ("Second", '["b.py"]')]


def test_the_hook_imports_only_what_is_built_in():
    listing = (
        "import sys; sys.path.append(sys.argv[1]); before = set(sys.modules); "
        "import hook; print(*set(sys.modules) - before)"
    )
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", listing, CHECKOUT / "memlog/capture"],
        capture_output=True,
        text=True,
    )

    assert set(done.stdout.split()) - {"time", "_socket", "fcntl"} == {
        "hook",
        "memlog",
        "memlog.loopback",
    }
