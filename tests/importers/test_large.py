"""A large import or replay uses several processes, and gives what one would."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from memlog.exchange.importers import ordering, sources
from tests.sandbox import eventually
from tests.scripts import Script


def long_history(box):
    """Over 16 MB, and several thousand events."""
    for session in range(27):
        script = Script(box.project).prompt(f"Speed up report {session}")
        script.in_background("make build")
        for call in range(100):
            script.bash(f"pytest -k case_{call}", "." * 6000 + f"\n{call + 1} passed in 1s")
            script.reply(f"Case {call} of report {session} is faster now.")
        script.task_ended(1).write(box.root / "inbox")
    return box.root / "inbox"


def test_the_rows_are_those_of_a_single_process(box):
    (box.project / "signal.py").write_text("open('ran', 'w')")
    command = [Path(sys.executable).with_name("memlog"), "import", long_history(box)]
    in_project = {"cwd": box.project, "env": box.env, "check": True}
    subprocess.run(command, **in_project)
    subprocess.run([command[0], "replay", "tables", "keyword"], **in_project)
    assert not (box.project / "ran").exists()
    (box.project / "signal.py").unlink()

    assert box.sql("SELECT count(*), sum(outcome = 'failed') FROM observations") == [(2727, 27)]
    box.run("replay", "--check", "tables", "keyword")


def test_a_killed_import_leaves_no_process(box):
    command = [sys.executable, "-m", "memlog", "import", long_history(box)]
    with subprocess.Popen(command, env=box.env) as importing:
        (trailing,) = eventually(psutil.Process(importing.pid).children)
        importing.kill()

    eventually(lambda: not trailing.is_running() or trailing.status() == psutil.STATUS_ZOMBIE)


@pytest.mark.parametrize("is_fork", [False, True])
def test_the_latest_session_is_read_first_unless_it_may_be_a_fork(box, is_fork):
    scripts = [Script(box.project).prompt("Go").reply("Done.").prompt("On") for _ in range(10)]
    if is_fork:  # of the eighth, from its last prompt on, and with a new record at its top
        fork = scripts[-1]
        fork.records.insert(1, scripts[7].records[-1] | {"sessionId": fork.id})
    files = [script.write(box.root / "inbox") for script in scripts]

    ordered = ordering.recent_ahead(sources.find_files([box.root / "inbox"]))

    assert ordered == (files if is_fork else [files[-1], *files[:-1]])
