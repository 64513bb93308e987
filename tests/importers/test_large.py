"""A large import or replay uses several processes, and gives what one would."""

import subprocess
import sys

import psutil

from memlog.importers import sources
from tests.sandbox import eventually
from tests.scripts import Script


def long_history(box):
    """Over 16 MB, and several thousand events."""
    for session in range(30):
        script = Script(box.project).prompt(f"Speed up report {session}")
        script.in_background("make build")
        for call in range(100):
            script.bash(f"pytest -k case_{call}", "." * 6000 + f"\n{call + 1} passed in 1s")
            script.reply(f"Case {call} of report {session} is faster now.")
        script.task_ended(1).write(box.root / "inbox")
    return box.root / "inbox"


def test_the_rows_are_those_of_a_single_process(box):
    box.run("import", long_history(box))
    box.run("replay", "tables")

    assert box.sql("SELECT count(*), sum(outcome = 'failed') FROM observations") == [(3030, 30)]
    box.run("replay", "--check", "tables", "keyword")


def test_a_killed_import_leaves_no_process(box):
    command = [sys.executable, "-m", "memlog", "import", long_history(box)]
    with subprocess.Popen(command, env=box.env) as importing:
        (trailing,) = eventually(psutil.Process(importing.pid).children)
        importing.kill()

    eventually(lambda: not trailing.is_running() or trailing.status() == psutil.STATUS_ZOMBIE)


def test_the_latest_project_is_read_first_and_each_from_its_beginning(box):
    old, dormant, new = (
        Script(box.root / name).prompt("Go on").write(box.root / "inbox")
        for name in ("shop", "blog", "shop")
    )

    assert sources.find_files([box.root / "inbox"]) == [old, new, dormant]
