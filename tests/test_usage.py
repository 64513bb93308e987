"""Settings, arguments and terminals as people really have them."""

import os
import time
from importlib import import_module

import pytest
import typer

from memlog import access, clock
from memlog.cli import entry, output
from memlog.errors import MemlogError
from memlog.recall.records.sessions import find_session
from memlog.settings import load_settings
from tests.sandbox import Sandbox
from tests.scripts import Script


def test_a_file_with_a_bom_and_crlf_reads_like_a_clean_one(home):
    home.create().settings.write_bytes('\ufeff\r\n{\r\n"SKIP_TOOLS": ["Café"]\r\n}\r\n'.encode())

    assert load_settings(home).skip_tools == ("Café",)


def test_null_is_the_default(box):
    box.configure(CONTEXT_TOKENS=None)

    assert load_settings(box.home).context_tokens == 1000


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
    assert "It lacks 1 record" in box.run("salvage", "--yes").stdout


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


def test_a_near_miss_of_an_option_fails_and_other_flags_are_words(box):
    Script(box.root / "shop").prompt("Push --force-with-lease, link -pthread, --sinse").store(box)

    typo = box.run("search", "--sinse", "3d", "push", check=False)
    flags = box.run("search", "--force-with-lease", "-p", "shop", "-pthread")
    escaped = box.run("search", "-p", "shop", "--", "--sinse")

    assert (typo.returncode, "Did you mean --since?" in typo.stderr) == (2, True)
    assert "Push" in flags.stdout
    assert "-pthread is not an option" in flags.stderr
    assert ("Push" in escaped.stdout, "option" in escaped.stderr) == (True, False)


@pytest.fixture
def in_auckland(box, monkeypatch):
    """Where it is Wednesday, 4 March 2026, 01:00, while it is still Tuesday in UTC."""
    with monkeypatch.context() as patch:
        patch.setenv("TZ", box.env.setdefault("TZ", "NZDT-13"))
        patch.setattr(clock, "now", lambda: clock.from_iso("2026-03-03T12:00"))
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("today", "03-04", "03-04"),
        (" Yesterday", "03-03", "03-03"),
        ("MONDAY", "03-02", "03-02"),
        ("wednesday", "03-04", "03-04"),
        ("last wednesday", "02-25", "02-25"),
        ("thursday", "02-26", "02-26"),
        ("last-week", "02-23", "03-01"),
        ("last month", "02-01", "02-28"),
    ],
)
def test_days_go_by_their_names_in_local_time(in_auckland, text, first, last):
    ends = [clock.to_local(clock.to_iso(clock.parse_bound(text, end=end))) for end in (False, True)]

    assert ends == [f"2026-{first} 00:00", f"2026-{last} 23:59"]


def test_show_prints_local_time(box, in_auckland):
    Script(box.project, start="2026-03-01T12:00").prompt("Hello").store(box)
    ((prompt,),) = box.sql("SELECT id FROM user_prompts")

    assert "2026-03-02 01:00" in box.run("show", prompt).stdout


def test_a_session_goes_by_its_record_id_its_own_id_or_a_unique_start(box):
    for id_ in ("abc", "abcd-1", "abd-2"):
        Script(box.project, session=id_).prompt("Hello").store(box)
    ((summary,),) = box.sql("SELECT id FROM session_summaries WHERE session_id = 'abd-2'")

    def find(name):
        return access.read(box.home, lambda db: find_session(db, name))

    assert [find(name) for name in ("abc", "abcd", summary, f"#{summary}")] == [
        *("abc", "abcd-1", "abd-2", "abd-2")
    ]
    for name, why in {"ab": "3 sessions", "x": "no session", "": "no session"}.items():
        with pytest.raises(MemlogError, match=why):
            find(name)


def test_remember_and_recall_work_at_the_top_level(box):
    assert "globally" in box.run("remember", "deploy", "make ship").stdout
    assert "make ship" in box.run("recall", "deploy").stdout


def test_a_command_is_found_without_loading_the_others():
    for module, commands in entry._MODULES.items():
        root = typer.Typer()
        root.add_typer(import_module(f"memlog.cli.{module}").app)

        assert set(typer.main.get_command(root).commands) == set(commands.split())


def test_restore_takes_an_id_as_it_is_printed(box):
    Script(box.project).prompt("Hello").store(box)
    ((prompt,),) = box.sql("SELECT id FROM user_prompts")
    box.run("forget", f"#{prompt}", "--yes")

    assert "Undid 1 forget" in box.run("restore", f"#{prompt}").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search x -p blog --all-projects", "either --project or --all-projects"),
        ("salvage --yes --backup /nowhere", "Error: /nowhere: No such file or directory."),
        ("events --type poem", "No event matches"),
    ],
)
def test_what_cannot_be_done_says_why(box, arguments, cause):
    assert cause in box.run(*arguments.split(), check=False).stderr


def test_a_deleted_folder_is_named_as_the_cause(box):
    box.project.rmdir()

    with pytest.raises(MemlogError, match="current folder"):
        output.here()


def test_a_folder_whose_name_is_not_text_is_the_one_that_agents_report(box):
    (folder := box.root / os.fsdecode(b"caf\xe9")).mkdir()
    (folder / "notes.jsonl").write_text("{}")
    Script(box.root / "caf\ufffd").prompt("Add a sitemap").write(folder)

    assert "caf\ufffd" in box.json("import", folder.parent)["unknown_files"][0]
    assert "sitemap" in box.run("search", "sitemap", cwd=folder).stdout
