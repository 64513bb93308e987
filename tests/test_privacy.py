"""Keeping things out, forgetting and purging. What counts as a secret is tested in redaction/."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from memlog import access, clock
from memlog.capture.consent import excludes_place
from memlog.capture.ingest import ingest
from memlog.curation import forgetting, organising, purging
from memlog.events import Place, Summary, TurnDistilled, Wording, new_event
from memlog.memories import MemoryStore
from memlog.projections import updating
from memlog.settings import load_settings
from tests.faults.machine import Session, messages
from tests.importers.stores import ClaudeMem, move_in
from tests.sandbox import Sandbox, eventually
from tests.scripts import Script

WORD = "zanzibarquux"


def hooked(box, script, **options):
    with box.no_worker():
        for payload in script.payloads:
            box.hook(payload, event="Quietly", **options)
    ingest(box.home)
    updating.update(box.home)


def shown(box):
    """All that a reader can get at."""
    tables = [box.sql(f"SELECT * FROM {table}") for table in ("records", "pieces", "lessons")]
    search = box.json("search", WORD, "--mode", "keyword", "--all-projects")["results"]
    events = box.run("events", "-n", 500, "--json").stdout
    return f"{tables} {search} {box.run('context').stdout} {events}"


def embeddings_in(box):
    with closing(sqlite3.connect(box.home.embeddings)) as db:
        return set(db.execute("SELECT * FROM vectors"))


def telling(box, **options):
    script = (
        Script(box.project, **options)
        .prompt(f"The codename is {WORD}")
        .bash("cat plan.txt", f"{WORD} launch")
    )
    return (
        script.reply(f"Next steps:\n1. Announce {WORD}")
        .prompt("Now fix the footer")
        .edit("footer.py")
    )


def test_secrets_and_private_text_reach_no_file_by_hook_or_by_import(box):
    key = "ghp_" + "aB3dE6gH9" * 4
    script = Script(box.project).prompt(f"Deploy with {key} <PRIVATE>{WORD}</private> please")
    script.read(".env", f"PLAIN={WORD}").call(
        "mcp__db__query", {"auth": [{"token": key}]}, {"rows": [key]}
    )

    hooked(box, script)
    script.store(box)

    assert box.files_holding(key) + box.files_holding(WORD) == []
    assert box.sql("SELECT content FROM user_prompts") == [
        ("Deploy with [redacted:github-token]  please",)
    ]


@pytest.mark.parametrize("way", ["excluded", "disabled", "paused"])
def test_what_was_left_out_stays_out_when_the_transcript_is_imported_later(box, way):
    script = telling(box)
    box.configure(EXCLUDED_PROJECTS=["~/other", "bl*"] if way == "excluded" else [])
    if way == "paused":
        box.run("pause")
    if way == "disabled":
        with box.no_worker():
            assert script.fire(box, env={"MEMLOG_DISABLE": "1"}) == [{}] * len(script.payloads)
        assert box.files_holding(WORD) == []
        ingest(box.home)
    else:
        hooked(box, script)

    box.configure()
    box.run("resume")
    script.store(box)
    Script(box.project).prompt("Later work").store(box)

    assert box.files_holding(WORD) == []
    assert box.sql("SELECT text FROM records WHERE kind != 'summary'") == [("Later work",)]


def test_a_pause_also_holds_for_a_session_that_no_hook_saw(box):
    box.run("pause")
    during = Script(box.project, start=clock.to_iso(clock.now() - clock.SECOND + 1000)).prompt(WORD)
    with box.no_worker():
        assert "paused" in box.hook(during.payloads[0])["systemMessage"]
    box.run("resume")

    during.store(box)

    assert box.files_holding(WORD) == []


def test_a_skipped_tool_stays_out(box):
    box.configure(SKIP_TOOLS="WebFetch, MCP__vault__*")
    script = (
        Script(box.project).prompt("Go").call("mcp__vault__read", {"path": WORD}, WORD).edit("a.py")
    )
    hooked(box, script)

    box.configure()
    script.store(box)

    assert box.files_holding(WORD) == []
    assert box.sql("SELECT tool_name FROM observations") == [("Edit",)]


@pytest.mark.parametrize("by", ["ids", "session", "project", "dates", "matching"])
def test_forget_hides_everywhere_and_restore_undoes_it(box, by):
    Script(box.root / "other", start="2026-01-01").prompt("Unrelated").store(box)
    script = telling(box, start="2026-03-02T10:00").store(box)
    before = box.sql("SELECT * FROM records ORDER BY id")
    ids = [
        id_
        for (id_,) in box.sql("SELECT id FROM records WHERE prompt_number = 1 AND project = 'blog'")
    ]
    choice = {
        "ids": ids,
        "session": ["--session", script.id],
        "project": ["--project", "blog"],
        "dates": ["--since", "2026-03-01", "--until", "2026-03-02"],
        "matching": ["--matching", WORD.upper()],
    }[by]

    unasked = box.run("forget", *choice, check=False)
    assert (unasked.returncode, "The codename is" in unasked.stdout) == (1, True)
    box.run("forget", *choice, "--yes")

    now = shown(box)
    assert (WORD in now, "Unrelated" in now, "footer" in now) == (
        False,
        True,
        by in ("ids", "matching"),
    )
    box.run("restore")
    assert box.sql("SELECT * FROM records ORDER BY id") == before


def test_forgetting_one_of_two_like_prompts_takes_its_late_copy_and_leaves_the_other(box):
    script = Script(box.project).prompt("yes").prompt("yes")
    for payload in script.payloads:
        payload.pop("prompt_id", None)
    hooked(box, script)
    box.run("forget", box.sql("SELECT id FROM user_prompts ORDER BY at")[0][0], "--yes")

    script.store(box)

    assert box.sql("SELECT source_id FROM user_prompts") == [(script.records[1]["uuid"],)]


def test_a_models_notes_go_with_what_they_drew_on(box):
    telling(box).store(box)
    ((prompt, prompt_key, session),) = box.sql(
        "SELECT id, key, session_id FROM user_prompts WHERE prompt_number = 1"
    )
    ((edit,),) = box.sql("SELECT key FROM observations WHERE tool_name = 'Edit'")

    def answer(inputs, notes):
        cost = {"model": "m", "prompt_version": 1, "input_tokens": 1, "output_tokens": 1}
        body = TurnDistilled(
            inputs=inputs,
            covers=inputs,
            through=clock.now(),
            notes=notes,
            summary=Summary(request="Launch Operation Spice"),
            **cost,
        )
        return new_event(body, session=session)

    first = answer((prompt_key,), {})
    with access.writing(box.home) as gate:
        gate.record(
            answer(
                (first.key, edit),
                {edit: Wording(title="Footer for Operation Spice", type="change")},
            ),
            first,
        )
    assert "Spice" in box.run("context").stdout

    box.run("forget", prompt, "--yes")
    assert "Spice" not in shown(box)
    box.run("purge", "--yes")
    assert box.files_holding("Spice") == []


def test_purge_erases_the_bytes_and_nothing_brings_them_back(box):
    box.use_model()
    script = telling(box)
    hooked(box, script)  # so the transcript's copies are still to come
    box.run("memory", "remember", "codename", WORD)
    box.hook(f"unreadable {WORD}".encode(), event="Stop")
    box.run("catch-up")
    (box.root / "old.jsonl").write_text(box.run("export").stdout)
    embedded = embeddings_in(box)

    box.run("forget", "--matching", WORD, "--yes")
    purged = box.run("purge", "--yes")

    assert "transcripts" in purged.stdout
    assert box.files_holding(WORD) == []
    assert embeddings_in(box) < embedded
    box.run("replay", "--check", "tables", "keyword")
    assert box.run("restore", check=False).returncode == 1
    box.run("import", box.root / "old.jsonl", script.write(box.root))
    box.run("replay")
    assert box.files_holding(WORD) == []
    assert box.json("search", "footer", "--mode", "semantic")["results"]

    with Sandbox(
        box.root / "second"
    ) as other:  # an export carries the purge to where the text still is
        (box.root / "new.jsonl").write_text(box.run("export").stdout)
        other.run("import", box.root / "old.jsonl")
        other.run("import", box.root / "new.jsonl")
        assert other.files_holding(WORD) == []


def test_a_purge_deletes_what_a_killed_rebuild_left(box):
    telling(box).store(box)
    shutil.copy(box.home.tables, box.home.path / ".memlog.db.draft")

    box.run("forget", "--matching", WORD, "--yes")
    box.run("purge", "--yes")

    assert box.files_holding(WORD) == []


def test_a_purge_that_was_killed_finishes_at_the_next_start(box):
    telling(box).store(box)
    box.run("forget", "--matching", WORD, "--yes")
    with (
        box.home.lock("purge"),
        subprocess.Popen([sys.executable, "-m", "memlog", "purge", "--yes"], env=box.env) as purge,
    ):
        eventually(lambda: box.json("events", "-n", 1)["type"] == "purged")
        purge.kill()
    assert box.files_holding(WORD)

    box.start_worker()

    eventually((box.home.run / "purged").exists)
    box.run("worker", "stop")
    assert box.files_holding(WORD) == []


def test_scan_finds_what_a_new_pattern_covers_and_purges_only_that(box):
    Script(box.project).prompt("Use ticket ACME-998877").prompt("Restorable").prompt(
        "Harmless"
    ).store(box)
    box.run("forget", "--matching", "Restorable", "--yes")
    assert box.json("scan") == {"findings": []}
    box.configure(REDACT_PATTERNS=[r"ACME-\d{6}"])

    found = box.run("scan")
    assert ("prompt_submitted: custom" in found.stdout, "998877" in found.stdout) == (True, False)
    box.run("scan", "--yes")
    box.run("restore")

    assert box.files_holding("998877") == []
    assert box.sql("SELECT content FROM user_prompts ORDER BY at") == [
        ("Restorable",),
        ("Harmless",),
    ]


def test_escape_codes_in_recorded_text_never_reach_the_terminal(box):
    hostile = "red \x1b[31m alert \x1b]52;c;aGk=\x07 \x9b2J [bold]x[/x]"
    Script(box.project).prompt(hostile).bash("make", hostile).reply(
        f"Lesson (gotcha): {hostile}"
    ).store(box)
    commands = (
        ["search", "alert", "--mode", "keyword"],
        ["show", 2, 3],
        ["timeline", 2],
        ["context"],
        ["events"],
        ["show", 2, "--json"],
    )

    printed = [box.run(*command).stdout for command in commands]

    assert all("alert" in text and not {"\x1b", "\x07", "\x9b"} & set(text) for text in printed)
    assert json.loads(printed[-1])["results"][0]["text"] == hostile


def test_an_import_heeds_a_disabled_session_that_is_still_in_the_spool(box):
    script = telling(box)
    with box.no_worker():
        script.fire(box, env={"MEMLOG_DISABLE": "1"})
        script.store(box)
        resumed = box.hook(script.payloads[0])

    assert box.files_holding(WORD) == []
    assert "not recorded" in resumed["systemMessage"]


def test_an_unreadable_payload_is_not_kept_during_a_pause(box):
    box.run("pause")
    with box.no_worker():
        box.hook(f"unreadable {WORD}".encode(), event="Stop")
    ingest(box.home)

    assert box.json("status")["set_aside"] == 1
    assert box.files_holding(WORD) == []


@pytest.mark.parametrize("glob", ["clients/*", "clients"])
def test_an_excluded_path_also_holds_for_a_source_that_knows_only_names(box, glob):
    (box.root / "clients/acme/.git").mkdir(parents=True)
    box.configure(EXCLUDED_PROJECTS=[f"{box.root}/{glob}"])
    source = ClaudeMem(box.root / "claude-mem.db").session("a", "acme").prompt(WORD)

    move_in(box, source.session("b", "blog").prompt("Mine").path)

    assert box.sql("SELECT content FROM user_prompts") == [("Mine",)]


def test_an_excluded_project_is_given_no_context(box):
    telling(box).store(box)
    box.configure(EXCLUDED_PROJECTS=["blog"])

    assert box.run("context").stdout == box.run("context", "-p", "blog").stdout == ""


def test_a_purged_summary_is_erased_and_more_of_its_session_does_not_bring_it_back(box):
    source = ClaudeMem(box.root / "claude-mem.db").session("s").prompt("Hello").summary(WORD)
    move_in(box, source.path)
    ((summary,),) = box.sql("SELECT id FROM session_summaries")

    box.run("forget", summary, "--yes")
    box.run("purge", "--yes")
    Script(box.project, session="s").prompt("Go on").store(box)

    assert box.files_holding(WORD) == []
    assert box.sql("SELECT content FROM user_prompts ORDER BY at") == [("Hello",), ("Go on",)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_purged_prompt_does_not_come_back_from_another_source(box, order):
    source = ClaudeMem(box.root / "claude-mem.db").session("s").prompt(WORD)
    script = Script(box.project, session="s", start="2026-01-05T09:02").prompt(WORD).reply("Fine")
    first, second = [source.path, script.write(box.root)][::order]
    move_in(box, first)
    box.run("forget", "--matching", WORD, "--yes")
    box.run("purge", "--yes")

    move_in(box, second)

    assert box.files_holding(WORD) == []
    assert box.sql("SELECT content FROM replies") == [("Fine",)]


def test_a_forgotten_project_keeps_a_session_hidden_whose_own_forget_is_undone(box):
    first = telling(box).store(box)
    Script(box.project).prompt("Second").store(box)
    tombstone = box.json("forget", "--session", first.id, "--yes")["id"]
    box.run("forget", "--project", "blog", "--yes")

    box.run("restore", tombstone)

    assert box.sql("SELECT * FROM records") == []


def test_forgetting_a_memorys_value_does_not_revive_the_one_before(box):
    for value in ("old.example", "new.example"):
        box.run("memory", "remember", "host", value)

    box.run("forget", "--matching", "new.example", "--yes")

    assert box.sql("SELECT value FROM memories") == []


def test_a_time_is_read_in_the_zone_in_which_it_is_shown(box):
    Script(box.project, start="2026-03-02T20:00").prompt(WORD).store(box)
    tokyo = {"TZ": "JST-9"}

    def listed(*bounds):
        return box.run("search", "--type", "prompt", *bounds, env=tokyo).stdout

    assert "2026-03-03 05:00" in listed("--since", "2026-03-03T04:59", "--until", "2026-03-03")
    assert WORD not in listed("--since", "2026-03-03T05:01") + listed("--until", "2026-03-02")


def test_purge_reaches_the_log_that_a_salvage_kept(box):
    telling(box).store(box)
    assert "intact" in box.run("salvage", "--yes", check=False).stderr
    box.run("backup", box.root / "backup")
    box.run("salvage", "--backup", box.root / "backup", "--yes")
    box.run("forget", "--matching", WORD, "--yes")

    box.run("purge", "--yes")

    assert not box.files_holding(WORD)


@pytest.mark.parametrize(
    ("arguments", "output", "matching"),
    [
        ({"env": {"zanzibar": "1"}}, "", "zanzibar"),
        ({}, "zan\x1b[31mzibar\x1b[0m", "zanzibar"),
        ({}, "\x1b]8;;https://zanzibar.example\x07link", "zanzibar"),
        ({}, "Ｚánzibar\n   town", "zanzibar town"),
    ],
)
def test_matching_finds_a_text_in_any_form_in_which_it_is_shown(box, arguments, output, matching):
    Script(box.project).prompt("Go").call("mcp__maps__look", arguments, output).store(box)

    plan = forgetting.plan(box.home, forgetting.Selection(matching=matching))

    assert [record.kind for record in plan.preview] == ["observation"]


def test_a_purged_project_leaves_neither_its_name_nor_its_path(box):
    folder = box.root / "acme-merger"
    Script(folder).prompt("Hello").store(box)
    Script(box.project).prompt("Stays").store(box)
    box.run("project", "rename", "acme-merger", "bluebird")

    box.run("forget", "--project", "bluebird", "--yes")
    purging.purge(box.home)

    assert box.files_holding("acme-merger") == box.files_holding("bluebird") == []
    assert box.sql("SELECT name FROM projects") == [("blog",)]


@pytest.mark.parametrize(
    ("glob", "path", "excluded"),
    [
        (r"C:\Users\ann\clients\*", r"c:\users\Ann\Clients\acme\src", True),
        ("/c/Users/ann/clients", r"\\?\C:\Users\ann\clients\acme", True),
        ("taxes", r"\\nas\share\Taxes\2026", True),
        (r"C:\Users\ann\clients\*", r"D:\Users\ann\clients\acme", False),
    ],
)
def test_an_exclusion_matches_a_windows_path_in_any_spelling(box, glob, path, excluded):
    box.configure(EXCLUDED_PROJECTS=[glob])

    assert excludes_place(load_settings(box.home), Place(path=path), box.home) == excluded


def test_forgetting_a_projects_new_name_gives_it_the_old_one_back(box):
    Script(box.project).prompt("Hello").store(box)
    organising.rename_project(box.home, "blog", "bluebird")

    plan = forgetting.plan(box.home, forgetting.Selection(matching="bluebird"))
    forgetting.forget(box.home, plan.tombstone)

    assert box.sql("SELECT name FROM projects") == [("blog",)]


def test_a_forgotten_project_takes_its_past_found_later_and_spares_its_future(box):
    session = Session(box.project).prompt("Before").capture(box.home).aside(WORD)
    box.run("forget", "--project", "blog", "--yes")
    purging.purge(box.home)

    session.read_in(box.home)
    assert box.files_holding(WORD) == box.files_holding(str(box.project)) == []
    session.prompt("After").capture(box.home)
    assert messages(box.home) == ["After"]


@pytest.mark.parametrize("when", ["before its link", "before the purge", "after the purge"])
def test_a_forks_compaction_goes_with_its_parent(box, when):
    parent = Script(box.project).prompt(f"The customer is {WORD}").reply("Noted").store(box)
    fork = Script(box.project).prompt("Go on").reply("Fine").compacted(f"It is about {WORD}")
    if when == "before its link":
        fork.store(box)
    origin = {"sessionId": fork.id, "forkedFrom": {"sessionId": parent.id}}
    fork.records[:0] = [record | origin for record in parent.records]
    if when != "after the purge":
        fork.store(box)

    box.run("forget", "--session", parent.id, "--yes")
    purging.purge(box.home)
    fork.store(box)

    assert (box.files_holding(WORD), messages(box.home)) == ([], ["Fine", "Go on"])


def test_a_link_to_a_sensitive_file_and_the_middle_of_a_private_block_stay_out(box):
    (box.project / ".env").write_text(f"PLAIN={WORD}")
    (box.project / "settings").symlink_to(".env")
    (box.project / "notes.md").write_text(f"Open to all\n<private>\nAsk {WORD}\n</private>\n")
    script = Script(box.project).read("settings", WORD).bash("cat settings", WORD)
    script.read("notes.md", f"Ask {WORD}").edit("notes.md", "Ask", f"Ask {WORD}")
    script.bash("grep -rn Ask .", f"./notes.md:3:Ask {WORD}").read("notes.md", "Open to all")

    script.store(box)

    assert box.files_holding(WORD) == []
    assert "Open to all" in box.run("export").stdout


def test_a_restore_says_what_is_not_back_and_why(box):
    def forget(**selection):
        plan = forgetting.plan(box.home, forgetting.Selection(**selection))
        return forgetting.forget(box.home, plan.tombstone)

    script, store = Script(box.project).prompt(WORD).store(box), MemoryStore.in_home(box.home)
    record = forget(ids=[str(box.sql("SELECT id FROM user_prompts")[0][0])])
    session = forget(session=script.id)
    memory = forget(ids=[str(store.remember("db", "one").id)])
    store.remember("db", "two")

    assert f"`memlog restore {session}`" in box.run("restore", record).stdout
    assert "db has changed since" in box.run("restore", memory).stdout
    assert box.json("restore", session) == {"restored": [session], "caveat": ""}
    assert box.sql("SELECT content FROM user_prompts") == [(WORD,)]
    assert store.recall("db").value == "two"


@pytest.mark.parametrize(
    "program", ["uv run --directory /src memlog", "python3.12 -P -m memlog", "uv tool run memlog"]
)
def test_what_is_forgotten_is_not_recorded_with_the_command_however_that_is_run(box, program):
    Script(box.project).prompt("Go").bash(f"{program} forget --matching zebra", "zebra").store(box)

    assert box.files_holding("zebra") == []


def test_a_name_that_only_begins_with_private_costs_no_compaction(box):
    script = Script(box.project).prompt("Fix the routes").read("App.jsx", "<PrivateRoute />")
    script.reply("Done.").compacted("The routes are fixed.").store(box)

    assert box.sql("SELECT content FROM replies WHERE type = 'compaction'") == [
        ("The routes are fixed.",)
    ]
