import pytest

from memlog.curation import correcting, organising
from memlog.errors import MemlogError
from memlog.memories.store import MemoryStore
from tests.record.doing import column
from tests.scripts import Script

SECTIONS = "completed, learned, investigated"


@pytest.fixture
def note(box):
    script = Script(box.project).prompt("Find the leak").edit("pool.py")
    script.call("Agent", {"description": "Look"}, "The pool never closes its zeppelins.")
    script.reply("We decided to close the pool on exit.").store(box)
    return column(box, "SELECT id FROM observations WHERE action = 'delegate'")[0]


def wording(box, id_):
    return box.sql("SELECT title, text, corrected FROM records WHERE id = ?", id_)[0]


def test_a_correction_changes_its_part_alone_and_is_undone_step_by_step(box, note):
    title, body, _ = first = wording(box, note)

    correcting.correct(box.home, note, "Found the leak")
    titled = wording(box, note)
    correcting.correct(box.home, note, "It is in the pool.", part="body")
    both = wording(box, note)
    box.run("correct", "--undo", note)

    assert body and titled == ("Found the leak", body, 1) == wording(box, note)
    assert both == ("Found the leak", "It is in the pool.", 1)
    assert correcting.uncorrect(box.home, note).title == title
    assert wording(box, note) == first
    with pytest.raises(MemlogError, match="no correction"):
        correcting.uncorrect(box.home, note)


def test_a_corrected_notes_output_is_found_even_if_it_came_late(box):
    script = Script(box.project).prompt("Test").in_background("./check.sh")
    report = {"task": {"task_id": "b1", "status": "completed", "output": "a zeppelin " * 99}}
    script.task_ended(0).call("TaskOutput", {}, report).store(box)
    (call,) = column(box, "SELECT id FROM observations WHERE action = 'run'")

    correcting.correct(box.home, call, "Ran the checks")

    assert f"#{call} " in box.run("search", "zeppelin").stdout


def test_saving_any_record_unchanged_changes_nothing(box, note):
    before = box.sql("SELECT * FROM records ORDER BY id")

    for id_, kind, title, text in box.sql("SELECT id, kind, title, text FROM records"):
        correcting.correct(box.home, id_, title if kind in ("observation", "summary") else text)
        if kind == "summary":
            correcting.correct(box.home, id_, f"{title}\n{text}".replace("\n", "\r\n"))

    assert box.sql("SELECT * FROM records ORDER BY id") == before


def test_a_summarys_new_title_leaves_the_rest_of_it(box, note):
    ((id_, *sections),) = box.sql(f"SELECT id, {SECTIONS} FROM session_summaries")

    correcting.correct(box.home, id_, "Plug the pool's leak")
    titled = box.sql(f"SELECT request, {SECTIONS} FROM session_summaries")
    correcting.correct(box.home, id_, "Closed the pool\nAdded a test", part="completed")

    assert sections != ["[]"] * 3 and titled == [("Plug the pool's leak", *sections)]
    assert box.sql(f"SELECT request, {SECTIONS} FROM session_summaries") == [
        ("Plug the pool's leak", '["Closed the pool","Added a test"]', *sections[1:])
    ]


def test_a_part_that_a_record_lacks_is_refused(box, note):
    with pytest.raises(MemlogError, match="Choose from title, body"):
        correcting.correct(box.home, note, "Anything", part="learned")


def test_a_memorys_corrections_are_undone_step_by_step(box):
    memory = MemoryStore().remember("port", "8080")
    for port in ("9090", "7070"):
        correcting.correct(box.home, memory.id, port)

    assert [correcting.uncorrect(box.home, memory.id).text for _ in range(2)] == ["9090", "8080"]
    with pytest.raises(MemlogError, match="no correction"):
        correcting.uncorrect(box.home, memory.id)


def test_a_wrong_merge_is_undone(box):
    for name in ("shop", "wiki", "docs"):
        Script(box.root / name).prompt(f"Work on {name}").store(box)
    projects = "SELECT project, project_id FROM user_prompts ORDER BY at"
    apart = box.sql(projects)
    organising.merge_projects(box.home, "wiki", "shop")
    organising.merge_projects(box.home, "docs", "shop")

    said = box.run("project", "merge", "--undo", "wiki").stdout

    assert "wiki" in said
    assert box.sql(projects) == [apart[0], apart[1], apart[0]]
    assert organising.unmerge_projects(box.home) == "docs"
    assert box.sql(projects) == apart
    with pytest.raises(MemlogError, match="no merge to undo"):
        organising.unmerge_projects(box.home)


def test_a_summarys_correction_keeps_no_copy_of_a_prompt_that_is_purged(box):
    Script(box.project).prompt("Rename the zanzibar module").edit("a.py").reply("Done.").store(box)
    ((summary,),) = box.sql("SELECT id FROM session_summaries")
    ((prompt,),) = box.sql("SELECT id FROM user_prompts")
    box.run("correct", summary, "Moved it", "--part", "completed")

    box.run("forget", prompt, "--yes")
    box.run("purge", "--yes")

    assert box.files_holding("zanzibar") == []


def test_an_edited_line_lands_on_its_own_piece_and_one_undo_takes_back_a_save(box):
    script = Script(box.project).prompt("Add tags to the posts").edit("tags.py").reply("Tags work.")
    script.prompt("Now make the feed show ten posts").edit("feed.py")
    script.reply("The feed is short.\n\nLesson (decision): Feeds are Atom.").store(box)
    ((summary,),) = box.sql("SELECT id FROM session_summaries")
    outcomes = "SELECT whole ->> 'outcome' FROM pieces ORDER BY first_at"
    wordings = {"title": "Blog", "completed": "The feed is long.", "learned": "Feeds are RSS."}

    correcting.correct_parts(box.home, summary, wordings)

    assert box.sql(outcomes) == [(None,), ("The feed is long.",)]
    assert "Feeds are RSS." in (told := box.run("context").stdout)
    assert "Atom" not in told
    correcting.uncorrect(box.home, summary)
    assert box.sql(outcomes) == [("Tags work.",), ("The feed is short.",)]
    assert box.sql("SELECT text FROM lessons") == [("Feeds are Atom.",)]
