"""One more import, over a store that the previous release made."""

import shutil
import subprocess
import sys

import pytest

from memlog.capture import enriching
from memlog.curation import forgetting, purging
from memlog.curation.pausing import set_paused
from memlog.log.store import EventLog
from memlog.projections import updating
from tests.agents import test_codex as codex
from tests.agents import test_gemini as gemini
from tests.agents.reading import write
from tests.record.doing import by_hooks, column, forget, imported
from tests.scripts import Script
from tests.test_upgrade import release


@pytest.fixture(scope="module")
def old_code(tmp_path_factory):
    return release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def old(box, old_code):
    """Runs the previous release's command."""

    def run(*arguments):
        command = [sys.executable, "-m", "memlog", *map(str, arguments)]
        done = subprocess.run(command, cwd=old_code, env=box.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def eventful(box, word):
    script = Script(box.project).on("main").prompt("Test").in_background("pytest")
    script.queue("enqueue", f"Mind the {word}").queue("remove").refused("git push", f"not {word}")
    script.bash("ls", error="Off limits.").records[-1]["toolDenialKind"] = "permission-rule"
    return script.task_ended(1).compacted(f"All about {word}.").reply("Done.")


def suggestion(box):
    with EventLog(box.home) as log:
        return enriching.suggestion(log)


def test_an_old_store_is_enriched_and_what_it_had_purged_stays_out(box, old):
    folder = box.root / "transcripts"
    kept, gone, partly = (eventful(box, word) for word in ("heron", "lilac", "quince"))
    for script in (kept, gone, partly):
        script.write(folder)
    old("import", folder)
    old("forget", "--session", gone.id, "--yes")
    old("forget", "--session", partly.id, "--since", partly.records[1]["timestamp"], "--yes")
    old("purge", "--yes")
    ids = box.sql("SELECT id, key FROM records")
    assert "memlog import" in suggestion(box)

    imported(box, folder)

    assert set(ids) < set(box.sql("SELECT id, key FROM records"))
    assert box.sql("SELECT outcome, branch FROM observations ORDER BY at") == [
        ("failed", "main"),
        ("declined", "main"),
        ("declined", "main"),
    ]
    assert column(box, "SELECT title FROM user_prompts ORDER BY at") == [
        *("Test", "Mind the heron", "not heron", "Test")
    ]
    assert column(box, "SELECT title FROM replies ORDER BY at") == ["All about heron.", "Done."]
    assert box.files_holding("lilac") == box.files_holding("quince") == []
    assert (imported(box, folder).new, suggestion(box)) == (0, "")


def test_numbered_calls_of_two_sessions_neither_collide_nor_double(box, old):
    folder = box.root / "transcripts"
    for session in (codex.PARENT, codex.CHILD):
        calls = codex.call("call_0", "exec_command", {"cmd": f"echo {session}"}, "")
        write(folder / f"rollout-{session}.jsonl", [codex.meta(session), *calls])
        listing = gemini.call("glob", {"pattern": "*"}, id="call_0")
        chat = [
            gemini.HEADER | {"sessionId": f"g{session}"},
            gemini.message("m", "gemini", "", listing),
        ]
        write(folder / f"session-{session}.jsonl", chat)
    old("import", folder)
    ids = column(box, "SELECT id FROM observations")

    imported(box, folder)

    assert len(ids) == 2 and set(ids) < set(column(box, "SELECT id FROM observations"))
    assert box.sql("SELECT count(*), count(DISTINCT session_id) FROM observations") == [(4, 4)]


def test_the_previous_release_reads_every_call_of_a_new_store(box, old):
    eventful(box, "heron").store(box)
    assert suggestion(box) == ""
    (box.root / "export.jsonl").write_text(box.run("export").stdout)
    shutil.rmtree(box.home.path)

    old("import", box.root / "export.jsonl")

    assert box.sql("SELECT count(*) FROM observations") == [(3,)]


def test_new_kinds_of_text_go_with_what_they_belong_to_and_come_back_with_it(box):
    eventful(box, "heron").store(box)
    everything = box.sql("SELECT id FROM records ORDER BY id")
    (refused,) = column(box, "SELECT id FROM observations WHERE title LIKE '%git push%'")

    forget(box, ids=[str(refused)])
    left = column(box, "SELECT title FROM records WHERE text LIKE '%heron%' AND kind != 'summary'")
    forgetting.restore(box.home)
    updating.update(box.home)
    restored = box.sql("SELECT id FROM records ORDER BY id")
    forget(box, matching="heron")
    purging.purge(box.home)
    imported(box, box.root / "transcripts")

    assert "Mind the heron" in left and not {"not heron", "All about heron."} & set(left)
    assert restored == everything
    assert box.files_holding("heron") == []


def test_a_summary_that_may_retell_what_was_left_out_is_left_out(box):
    paused = Script(box.project)
    set_paused(box.home, True)
    by_hooks(box, paused.prompt("The code word is lilac"))
    set_paused(box.home, False)
    by_hooks(box, paused.prompt("Go on").compacted("The code word is lilac."))
    private = Script(box.project).prompt("Go <private>lilac</private>")
    private.compacted("The user said lilac.").store(box)

    assert box.sql("SELECT count(*) FROM user_prompts") == [(2,)]
    assert box.files_holding("lilac") == []
