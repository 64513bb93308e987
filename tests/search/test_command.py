"""`memlog search` prints the same, whether or not the worker runs it."""

import subprocess
import sys

import pytest

from tests.scripts import Script

TRACED = {"PYTHONPROFILEIMPORTTIME": "1"}
BY_THE_WORKER = [
    ["refund", "größe"],
    ["refund", "--json", "--limit", "1", "--type", "prompt"],
    ["--all-projects", "--by-session", "--since", "90d", "--mode", "keyword", "--", "--force"],
    ["kubernetes", "-p", "blog"],
    [],
]
BY_THE_COMMAND = [
    ["refund", "--force"],
    ["refund", "--type", "prompt", "--type", "reply"],
    ["refund", "--limit", "0"],
    ["refund", "--since", "someday"],
    ["refund", "--project"],
]


@pytest.fixture
def shop(box):
    script = Script(box.project).prompt("Stop refunding \x1b[31mtwice, whatever the Größe")
    script.bash("git push --force", "refund pushed").reply("Refunds happen once.").store(box)
    box.run("catch-up", check=False)  # which finds that there is no model
    return box


def searched(box, arguments, env=None):
    """What it printed, and whether it had to import typer."""
    done = box.run("search", *arguments, check=False, env=TRACED | (env or {}))
    warnings = [line for line in done.stderr.splitlines() if not line.startswith("import time:")]
    return (done.returncode, done.stdout, warnings), "typer" in done.stderr


def test_the_worker_prints_what_the_command_would(shop):
    alone = [searched(shop, each)[0] for each in BY_THE_WORKER + BY_THE_COMMAND]
    shop.start_worker()

    assert [searched(shop, each)[0] for each in BY_THE_WORKER + BY_THE_COMMAND] == alone
    assert "Stop refunding twice" in alone[0][1]
    assert not any(searched(shop, each)[1] for each in BY_THE_WORKER)


@pytest.mark.parametrize("zone", ["EAST-13", "UTC0SUMMER,0/0,365/25"])
def test_times_are_in_the_zone_of_who_asks(shop, zone):
    alone, _ = searched(shop, ["refund"], {"TZ": zone})
    shop.start_worker()

    assert searched(shop, ["refund"], {"TZ": zone})[0] == alone != searched(shop, ["refund"])[0]


def test_a_reader_that_has_gone_is_no_error(shop):
    shop.start_worker()
    command = [sys.executable, "-m", "memlog", "search", "refund"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=shop.env
    ) as search:
        search.stdout.close()

        assert b"Error" not in search.stderr.read()
