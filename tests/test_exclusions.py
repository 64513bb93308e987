"""Folders and sessions that are not recorded."""

import json
import unicodedata

import pytest

from memlog import clock
from memlog.capture.consent import excludes_place
from memlog.capture.ingest import ingest
from memlog.curation import organising
from memlog.errors import MemlogError
from memlog.events import Place
from memlog.exchange.importers import importing
from memlog.places import observe
from memlog.settings import load_settings
from tests.faults.machine import Session, messages, records
from tests.scripts import Script
from tests.test_projects import git, repository, work_in

WORD = "zanzibarquux"


def is_excluded(box, entries, place):
    box.configure(EXCLUDED_PROJECTS=entries)
    return excludes_place(load_settings(box.home), place, box.home)


def test_an_entry_works_as_a_person_means_it(box):
    for link, target in (("linked", "disk/real"), ("clients/acme", "mounted/acme")):
        (box.user / target).mkdir(parents=True)
        (box.user / link).parent.mkdir(exist_ok=True)
        (box.user / link).symlink_to(box.user / target)
    for entries, folder in [
        (["~/linked/*"], "disk/real/shop"),
        (["~/disk/real"], "linked/shop"),
        (["~/clients/*"], "mounted/acme/src"),
        (["~/clients"], "mounted/acme"),
        (["work/api"], "work/api/src"),
        (["$HOME/x"], "x"),
        (["${HOME}//x/./"], "x"),
        (["~/[old] clients/*"], "[old] clients/app"),
        (["~/app[12]"], "app2"),
        ("~/Smith, Jones, taxes", "Smith, Jones/app"),
        ("Smith,Jones", "Smith,Jones"),
        (["~/My\\ Clients"], "My Clients"),
        (["~/work/**/secret"], "work/secret"),
        (["café"], unicodedata.normalize("NFD", "café")),
    ]:
        assert is_excluded(box, entries, observe(str(box.user / folder))), entries
        assert not is_excluded(box, entries, observe(str(box.user / "homework/api"))), entries
    clone = Place(path="/src/site", remote="example.com/acme/site")
    assert is_excluded(box, ["git@example.com:acme/site.git"], clone)


@pytest.mark.parametrize(
    "entry", ["./x", "..", "$WORK/x", "~nobody-here/x", "'~/x'", "~/a:~/b", "~/{a,b}", "!~/x"]
)
def test_an_entry_that_would_exclude_nothing_is_refused(box, entry):
    with pytest.raises(MemlogError, match="EXCLUDED_PROJECTS is not valid"):
        is_excluded(box, [entry], None)


def test_a_projects_name_covers_its_clones_and_what_was_merged_into_it(box):
    shop = repository(box.root / "shop")
    git(box.root, "clone", shop, "second")
    for folder in (shop, box.root / "drafts", box.project):
        work_in(box, folder)
    organising.rename_project(box.home, "shop", "bluebird")
    organising.merge_projects(box.home, "drafts", "bluebird")

    folders = ("shop", "second", "drafts", "blog")
    verdicts = [is_excluded(box, ["bluebird"], observe(str(box.root / each))) for each in folders]

    assert verdicts == [True, True, True, False]


@pytest.mark.parametrize("by_hooks", [True, False])
def test_nothing_of_a_visit_is_stored_and_the_rest_of_the_session_is(box, by_hooks):
    box.configure(EXCLUDED_PROJECTS=["~/the clients/*"])
    there = box.user / "the clients/acme"
    (box.project / "link").symlink_to(there)
    session = (Session if by_hooks else Script)(box.project)
    for visit in (
        lambda: session.read("../user/the clients/acme/pay.py", WORD),
        lambda: session.edit("link/pay.py", new=WORD),
        lambda: session.bash("cd ~/'the clients' && cat acme/pay.py", WORD),
        lambda: session.bash(f'git -C "{there}" log', WORD),
        lambda: session.bash("grep -r pay ..", f"../user/the clients/acme/pay.py:1:{WORD}"),
        lambda: session.call("mcp__files__get", {"path": f"{there}/pay.py"}, WORD),
    ):
        session.prompt("Compare")
        visit().todos(pending=[f"Port {WORD}"]).edit("own.py").reply(f"It says {WORD}")
        if by_hooks:
            session.capture(box.home)
    session.prompt("Go on").reply(f"It said {WORD}").compacted(f"We saw {WORD}")
    if by_hooks:
        session.capture(box.home)
        box.configure()
    session.store(box)

    assert messages(box.home) == ["Compare"] * 6 + ["Go on"]
    assert len(records(box.home, "observation")) == 6
    assert box.files_holding(WORD) == box.files_holding("the clients/acme") == []


def test_a_purge_does_not_let_a_session_repeat_what_it_found_there(box):
    box.configure(EXCLUDED_PROJECTS=["taxes"])
    session = Script(box.project, start="2026-03-02T10:00:00").prompt("Look around")
    session.read("../taxes/2026.txt", WORD).reply("I have.").store(box)
    box.run("forget", "--project", "blog", "--yes")
    box.run("purge", "--yes")

    later = Script(box.project, session.id, clock.to_iso(clock.now() + 60 * clock.SECOND))
    later.prompt("What was it?").reply(f"It was {WORD}").store(box)

    assert (messages(box.home), box.files_holding(WORD)) == (["What was it?"], [])


def test_a_subagents_visit_keeps_its_report_out_of_an_import(box):
    box.configure(EXCLUDED_PROJECTS=["taxes"])
    session = Script(box.project, start="2026-03-02T10:00:00").prompt("Look around")
    subagent = Script(box.project, session.id, "2026-03-02T10:00:00").read(
        "../taxes/2026.txt", WORD
    )
    path = session.call("Agent", {"prompt": "Look"}, WORD).reply(WORD).write(box.root / "past")
    (folder := path.with_suffix("") / "subagents").mkdir(parents=True)
    lines = (json.dumps(record | {"isSidechain": True}) for record in subagent.records)
    (folder / "agent-a.jsonl").write_text("\n".join(lines))

    importing.import_paths(box.home, [path.parent])

    assert (messages(box.home), box.files_holding(WORD)) == (["Look around"], [])


def test_an_excluded_folder_leaves_its_path_in_no_file(box):
    box.configure(EXCLUDED_PROJECTS=["acme*"])
    visitor, there = Session(box.project).prompt("Hello").prompt(WORD), box.root / "acme-merger"
    visitor.payloads[-1]["cwd"] = str(there)
    for session in (visitor, Session(there).prompt(WORD)):
        for payload in session.payloads:
            payload["transcript_path"] = f"{session.folder}/{session.id}.jsonl"
        session.spool(box.home)

    ingest(box.home)

    assert box.files_holding("acme-merger") == box.files_holding(WORD) == []
    assert messages(box.home) == ["Hello"]


@pytest.mark.parametrize("by_hooks", [True, False])
def test_a_marker_in_a_prompt_leaves_its_session_out_and_a_fork_of_it(box, by_hooks):
    first = Session(box.project).prompt(f"[memlog:off] {WORD}").edit("a.py", new=WORD).reply(WORD)
    later = Session(box.project).prompt("Why [memlog:off] there?").prompt(f"{WORD} [Memlog:OFF]")
    fork = Session(box.project)
    origin = {"sessionId": fork.id, "forkedFrom": {"sessionId": first.id}}
    fork.records = [record | origin for record in first.records]
    for session in (first, later):
        (session.capture if by_hooks else session.read_in)(box.home)
        session.prompt(WORD).reply(WORD).capture(box.home).read_in(box.home)
    fork.prompt(WORD).reply(WORD).read_in(box.home)

    assert (messages(box.home), box.files_holding(WORD)) == (["Why [memlog:off] there?"], [])
    assert box.sql("SELECT sdk_session_id FROM sdk_sessions") == [(later.id,)]


def test_an_import_leaves_out_the_turns_for_which_the_shell_stayed_in_an_excluded_folder(box):
    box.configure(EXCLUDED_PROJECTS=["taxes"])
    script = Script(box.project).prompt("Move over")
    script.folder = str(box.root / "taxes")
    script.bash("cd ../taxes").reply(WORD).prompt(WORD).reply(WORD).prompt(f"Leave {WORD}")
    script.folder = str(box.project)
    script.bash("cd ../blog").reply(WORD).prompt("Go on").reply(WORD).store(box)

    assert (messages(box.home), box.files_holding(WORD)) == (["Go on", "Move over"], [])
