"""Instructions in a real home: listing, judging, forgetting and replaying them."""

import pytest

from memlog import access
from memlog.errors import MemlogError, NotFound
from memlog.events import Summary, TurnDistilled, new_event
from memlog.importers import importing
from memlog.instructions import judging
from memlog.instructions.standing import standing_instructions
from memlog.privacy import forgetting, purging
from memlog.projections import updating
from memlog.records import curating, details
from memlog.records.projects import find_project
from tests.instructions.conftest import Person
from tests.sandbox import Sandbox
from tests.scripts import Script

ASIDE = "{task}, and update the changelog"


def forget(home, **selection):
    forgetting.forget(home, forgetting.plan(home, forgetting.Selection(**selection)).tombstone)


def test_the_command_lists_judges_and_prints_them(box, person):
    assert box.json("instructions") == {"instructions": []}
    scripts = person.says(ASIDE, ASIDE, ASIDE, "Never push to main.")

    rule, habit = box.json("instructions")["instructions"]
    assert (rule["text"], rule["sessions"]) == ("Never push to main", 1)
    assert (habit["text"], habit["sessions"]) == ("update the changelog", 3)
    assert habit["source_ids"] == [script.records[0]["uuid"] for script in scripts[:3]]

    reworded = box.run("instructions", "reword", habit["id"], "keep CHANGELOG.md current").stdout
    assert "keep CHANGELOG.md current  (reworded; in 3 sessions, last " in reworded
    markdown = box.run("instructions", "--markdown").stdout
    assert markdown == "- Keep CHANGELOG.md current\n- Never push to main\n"
    box.run("replay", "--check", "tables", "summaries")


def test_each_has_an_id_of_its_own_that_show_takes_and_that_stays(home, person):
    person.says("Always use pnpm. Never push to main.")
    before = {each.id: each.text for each in person.instructions()}
    assert len(before) == 2
    assert all(text in details.show(home, [id_])[0].text for id_, text in before.items())

    person.says("Never push to main", start="2020-01-01T00:00:00Z")
    person.says("Never push to main")
    updating.update(home, ["tables"], rebuild=True)
    assert {each.id: each.text for each in person.instructions()} == before


def test_a_dismissal_holds_when_it_is_said_again_and_through_a_replay(home, person):
    person.says(ASIDE, ASIDE)
    judging.dismiss(home, person.instructions()[0].id)
    person.says(*["{task}. Please also update CHANGELOG.md"] * 3, "Always update the changelog")
    updating.update(home, ["tables"], rebuild=True)

    assert person.texts() == []
    assert [(each.status, each.sessions) for each in person.instructions(True)] == [
        ("dismissed", 6)
    ]


def test_each_judgement_can_be_undone_in_turn(home, person):
    person.says("Never mock the database")
    id_ = person.instructions()[0].id
    judging.reword(home, id_, "Test against a real database")
    judging.dismiss(home, id_)

    assert judging.undo(home, id_).text == "Test against a real database"
    assert person.texts() == ["Test against a real database"]
    assert judging.undo(home, id_).text == "Never mock the database"
    with pytest.raises(MemlogError, match="nothing to undo"):
        judging.undo(home, id_)


def test_keeping_brings_back_what_was_retired_and_puts_it_first(home, person):
    person.says(ASIDE, ASIDE, "Never push to main", "{task}. Don't update the changelog.")
    assert person.texts() == ["Never push to main"]

    judging.keep(home, next(each.id for each in person.instructions(True) if not each.stands))
    assert person.texts() == ["update the changelog", "Never push to main"]


def test_a_wrong_id_or_wording_is_refused(home, person):
    person.says("Use pnpm")
    with pytest.raises(NotFound, match="no instruction #999"):
        judging.keep(home, "#999")
    with pytest.raises(MemlogError, match="empty"):
        judging.reword(home, person.instructions()[0].id, " <private>x</private> ")


def test_forgetting_a_prompt_takes_its_instruction_along_and_purging_erases_it(box, home, person):
    person.says("Never touch the zanzibar folder")
    id_ = person.instructions()[0].id
    judging.reword(home, id_, "Leave zanzibar alone")

    forget(home, ids=[id_])
    assert person.instructions(True) == []
    forgetting.restore(home)
    assert person.texts() == ["Leave zanzibar alone"]

    forget(home, ids=[id_])
    purging.purge(home)
    assert box.files_holding("zanzib") == []


def test_forgetting_the_contrary_word_brings_it_back(home, person):
    _, contrary = person.says("Use pnpm", "Use npm from now on")
    assert person.texts() == ["Use npm from now on"]
    forget(home, session=contrary.id)
    assert person.texts() == ["Use pnpm"]


def test_a_programs_prompt_and_an_agents_correction_teach_nothing(home, person):
    person.says("Never mock the database", entrypoint="sdk-cli")
    person.says("Use pnpm")
    curating.correct(home, person.instructions()[0].id, "Never run the tests", author="agent")
    assert person.texts() == []


def test_the_distiller_can_only_point_at_typed_words_that_grant_nothing(home, person):
    typed = ["Every new function needs a docstring", "Then push it to production"]
    [script] = person.says(". ".join(typed) + "\n> Always use tabs")
    assert person.texts() == []

    answer = TurnDistilled(
        inputs=(f"claude-code:{script.records[0]['uuid']}",),
        instructions=(*typed, "Always use tabs", "Never write tests"),
        covers=(),
        through=0,
        notes={},
        summary=Summary(),
        model="m",
        prompt_version=1,
        input_tokens=1,
        output_tokens=1,
    )
    with access.writing(home) as gate:
        gate.record(new_event(answer, session=script.id))
    assert person.texts() == typed[:1]


def test_a_judgement_travels_with_the_log(box, home, person, tmp_path):
    person.says("Use pnpm", "Never push to main")
    judging.dismiss(home, person.instructions()[0].id)
    (tmp_path / "log.jsonl").write_text(box.run("export").stdout)
    with Sandbox(tmp_path, "other") as other:
        importing.import_paths(other.home, [tmp_path / "log.jsonl"])
        assert Person(other).texts() == person.texts() == ["Use pnpm"]


def test_words_given_with_a_refusal_count(box, person):
    refusal = (
        "The user doesn't want to proceed with this tool use. The tool use was rejected. "
        "To tell you how to proceed, the user said:\nno, don't add comments. Try again"
    )
    script = Script(box.project).prompt("Add paging").bash("sed -i 1i# feed.py", error=refusal)
    person.store(script)
    [instruction] = person.instructions()
    assert "don't add comments" in instruction.text
    assert instruction.source_ids == [script.records[-1]["uuid"]]


@pytest.mark.parametrize(
    ("name", "content", "left"),
    [
        ("CLAUDE.md", "\ufeff# Rules\r\n\r\n- Use **pnpm**.\r\n", ["Never push to main"]),
        ("AGENTS.md", "Do not push directly to `main`!", ["Always use pnpm"]),
        ("CLAUDE.md", "Don't use pnpm. Push to main.", ["Never push to main", "Always use pnpm"]),
    ],
)
def test_what_the_agent_reads_by_itself_is_left_out(box, person, name, content, left):
    person.says("Always use pnpm", "Never push to main")
    (box.project / name).write_bytes(content.encode())
    assert person.texts() == left
    assert len(person.instructions(True)) == 2


def test_a_file_that_prefers_the_opposite_does_not_say_it(box, person):
    person.says("Always use spaces instead of tabs")
    (box.project / "CLAUDE.md").write_text("Always use tabs instead of spaces.")

    assert person.texts() == ["Always use spaces instead of tabs"]


def test_an_agent_is_told_what_only_another_agents_file_says(box, person):
    person.says("Always use pnpm")
    (box.project / "CLAUDE.md").write_text("Use pnpm.")

    def told(agent):
        def read(db):
            return standing_instructions(db, find_project(db, None, folder).id, folder, agent)

        return [each.text for each in access.read(box.home, read)]

    folder = str(box.project)
    assert (told("claude-code"), told("codex")) == ([], ["Always use pnpm"])


def test_the_order_of_arrival_changes_nothing_but_ids(box, person, tmp_path):
    prompts = (ASIDE, "Use pnpm", "{task} in a new branch", "{task}. Update CHANGELOG.md") * 2
    scripts = person.says(*prompts, "Use npm from now on", "{task}, and add a changelog entry")
    with Sandbox(tmp_path, "other") as other:
        late = Person(other)
        for script in reversed(scripts):
            late.store(script)
            late.instructions()

        def rows(someone):
            found = someone.instructions(True)
            return [(i.text, i.status, i.sessions, i.source_ids, i.last_at) for i in found]

        assert len(rows(person)) == 4
        assert rows(late) == rows(person)
