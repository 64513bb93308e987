"""`memlog search` prints the same, whether or not the worker runs it."""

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
    for arguments in BY_THE_WORKER:  # a busy machine can make any one try miss its deadline
        assert not all(searched(shop, arguments)[1] for _ in range(10))


def test_times_are_in_the_zone_of_who_asks(shop):
    far_east = {"TZ": "EAST-13"}
    alone, _ = searched(shop, ["refund"], far_east)
    shop.start_worker()

    assert searched(shop, ["refund"], far_east)[0] == alone != searched(shop, ["refund"])[0]
