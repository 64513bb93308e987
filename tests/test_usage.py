"""Settings, arguments and terminals as people really have them."""

import pytest

from memlog.errors import MemlogError
from memlog.settings import load_settings
from tests.sandbox import Sandbox
from tests.scripts import Script


def test_a_file_with_a_bom_and_crlf_reads_like_a_clean_one(home):
    home.create().settings.write_bytes('\ufeff\r\n{\r\n"SKIP_TOOLS": ["Café"]\r\n}\r\n'.encode())

    assert load_settings(home).skip_tools == ("Café",)


def test_null_is_the_default(box):
    box.configure(CONTEXT_TOKENS=None)

    assert load_settings(box.home).context_tokens == 2000


def test_a_bad_value_is_blamed_on_the_place_that_set_it(box, monkeypatch):
    box.configure(CHANNEL="nightly")
    with pytest.raises(MemlogError, match=r"CHANNEL is not valid.*settings\.json"):
        load_settings(box.home)

    monkeypatch.setenv("MEMLOG_CHANNEL", "weekly")
    with pytest.raises(MemlogError, match="Fix it in MEMLOG_CHANNEL"):
        load_settings(box.home)


def test_output_survives_an_encoding_that_lacks_a_recorded_character(box):
    Script(box.project).prompt("Ship it ✅ today").store(box)

    done = box.run("search", "--type", "prompt", env={"PYTHONIOENCODING": "cp1252"})

    assert "Ship it ? today" in done.stdout


def test_a_usage_error_is_one_line_that_names_the_option(box):
    done = box.run("search", "--mode", "fuzzy", "x", check=False)

    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--mode" in done.stderr


def test_status_tells_of_broken_settings_and_does_not_call_a_damaged_log_empty(box):
    Script(box.project).prompt("Hello").store(box)
    box.home.settings.write_text("{bad")
    assert "settings.json" in box.run("status").stdout

    box.home.events.write_bytes(b"noise" * 1000)

    told = box.run("status").stdout
    assert ("can't be read" in told, "up to date" in told) == (True, False)
    box.configure()
    assert "2 records could not be saved" in box.run("salvage", "--yes").stdout


def test_import_takes_a_backup_and_counts_only_what_it_read(box):
    tally = box.json("import", Script(box.project).prompt("Hello").reply("Hi").write(box.root))
    box.run("backup", box.root / "memlog.bak")

    with Sandbox(box.root / "second") as other:
        other.run("import", box.root / "memlog.bak")
        assert other.sql("SELECT * FROM records") == box.sql("SELECT * FROM records")
    assert (tally["events"], tally["new"]) == (2, 2)


def test_events_takes_the_start_of_a_session_as_it_prints_it(box):
    script = Script(box.project).prompt("Hello").store(box)

    assert "Hello" in box.run("events", "--session", script.id[:8]).stdout


def test_a_global_memory_that_this_project_overrides_says_so(box):
    box.run("memory", "remember", "deploy", "make release", "-p", ".")

    assert "its own" in box.run("memory", "remember", "deploy", "make ship").stderr


def test_a_project_cannot_take_the_name_of_another(box):
    for name in ("shop", "ideas"):
        Script(box.root / name).prompt("Hello").store(box)

    assert "merge" in box.run("project", "rename", "ideas", "shop", check=False).stderr
