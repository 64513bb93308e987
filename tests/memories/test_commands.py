import json

import pytest
from typer.testing import CliRunner

from memlog.cli.memory import app


@pytest.fixture
def memory():
    def run(*arguments, code=0):
        done = CliRunner().invoke(app, ["memory", *arguments], catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    return run


def test_the_commands_answer_in_claws_words(memory):
    assert memory("list").stdout == "No memories stored.\n"
    assert memory("context").stdout == "No context to inject.\n"
    assert memory("stats").stdout == "Total memories: 0\n"

    said = memory("remember", "ship", "Fridays", "-c", "preference", "-t", "a, b,", "-p", "shop")
    assert (said.stdout, said.stderr) == ("Remembered ship (preference) for the project shop\n", "")
    assert memory("recall", "ship").stdout.startswith(
        "ship (preference)\n  Fridays\n  Tags: a, b\n  Project: shop\n  Accessed: 1x | Last: 2"
    )
    assert memory("stats").stdout.startswith("Total memories: 1\n  preference: 1\nOldest: 2")
    assert memory("search", "ship", "-c", "fact").stdout == "No matches.\n"
    assert memory("decay").stdout == "Decayed 0 memories (older than 90 days)\n"
    assert memory("forget", "ship").stdout == "Forgot ship\n"


def test_failures_have_claws_exit_codes(memory):
    assert memory("recall", "db", code=1).stdout == "Not found: db\n"
    assert memory("forget", "db", code=1).stdout == "Not found: db\n"
    assert memory("remember", "k", "v", "-c", "x", code=1).stdout == "Error: Invalid category: x\n"
    assert memory("remember", "k", code=2).stdout == ""
    assert memory("recall", "db", "--json", code=1).stdout == ""


def test_a_value_prints_as_it_is(memory):
    value = '[/x] [bold]:smile: $(id) `id` "it\'s"'
    memory("remember", "odd", value + "\x1b[31m", "-t", "red")

    for command in (["recall", "odd"], ["list"], ["search", "[/x]"], ["history", "odd"]):
        printed = memory(*command).stdout
        assert value in printed
        assert "\x1b" not in printed
    assert f"{value} [red]" in memory("context").stdout


def test_a_redaction_is_told_at_once(box, memory):
    said = memory("remember", "db", "postgres://app:s3cr3tPassw0rd@db.example/app")

    assert "redacted" in said.stderr
    assert "s3cr3tPassw0rd" not in said.output
    assert box.files_holding("s3cr3tPassw0rd") == []


def test_recall_prefers_the_project_of_this_folder(memory):
    memory("remember", "db", "global")
    memory("remember", "db", "here", "-p", ".")

    assert json.loads(memory("recall", "db", "--json").stdout)["value"] == "here"
    assert json.loads(memory("recall", "db", "-p", "", "--json").stdout)["value"] == "global"


def test_a_dry_run_removes_nothing_and_a_decay_can_be_undone(memory):
    memory("remember", "db", "one")

    assert "db (fact, global)" in memory("decay", "-d", "0", "--dry-run").stdout
    assert memory("decay", "-d", "0").stdout == "Decayed 1 memories (older than 0 days)\n"
    assert memory("restore", "db").stdout == "Restored db\n"
    assert "one" in memory("recall", "db").stdout


def test_a_memory_is_found_by_search_and_an_ambiguous_forget_fails(box, memory):
    memory("remember", "db", "lives on the walrus server")
    memory("remember", "db", "elsewhere", "-p", "shop")

    refused = box.run("memory", "forget", "db", check=False)
    (hit,) = box.json("search", "walrus", "--mode", "keyword")["results"]

    assert (refused.returncode, "shop" in refused.stderr) == (1, True)
    assert (hit["kind"], hit["title"]) == ("memory", "db")


def test_a_path_to_a_folder_that_is_not_there_yet_is_no_name(box):
    box.run("remember", "colour", "teal", "--project", "../shop")

    assert [each["path"] for each in box.json("project", "list")["projects"]] == [
        str(box.root / "shop")
    ]
