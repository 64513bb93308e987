"""A person's words, wherever a transcript has put them."""

import pytest

from memlog import clock
from memlog.agents.claude_code import AGENT
from memlog.events import PromptSubmitted
from tests.agents.reading import read_as_it_grows
from tests.record.doing import by_hooks, column, forget, outputs
from tests.scripts import Script

AGAIN = "Use 20 a page"


def prompts(box):
    return box.sql("SELECT given, content FROM user_prompts ORDER BY prompt_number")


def attached(script, text):
    script.prompt(text).records[-1].pop("message")
    script.records[-1] |= {"type": "attachment"}
    script.records[-1]["attachment"] = {"type": "queued_command", "prompt": text}
    return script


def beside(script, text):
    script.bash("ls").records[-1]["message"]["content"].append({"type": "text", "text": text})
    return script


WAYS = {
    "only the queue": (lambda s: s.queue("enqueue", AGAIN).bash("ls").queue("remove"), "mid_turn"),
    "attached": (
        lambda s: attached(s.queue("enqueue", AGAIN).queue("remove", AGAIN), AGAIN),
        "mid_turn",
    ),
    "attached first": (
        lambda s: attached(s.queue("enqueue", AGAIN), AGAIN).queue("remove"),
        "mid_turn",
    ),
    "pasted": (
        lambda s: attached(s.queue("enqueue", "[Pasted text #1]").queue("remove"), AGAIN),
        "mid_turn",
    ),
    "beside a result": (lambda s: beside(s, f"\n{AGAIN}"), "mid_turn"),
    "queued and beside": (
        lambda s: beside(s.queue("enqueue", AGAIN).queue("remove"), AGAIN),
        "mid_turn",
    ),
    "as the next turn": (
        lambda s: s.queue("enqueue", AGAIN).reply("Done.").queue("dequeue").prompt(AGAIN),
        "turn",
    ),
    "behind a notification": (
        lambda s: (
            s.queue("enqueue", "<agent-notification>…")
            .queue("enqueue", "/ide")
            .queue("enqueue", AGAIN)
            .queue("remove")
            .queue("remove")
            .queue("remove")
        ),
        "mid_turn",
    ),
    "edited in the queue": (
        lambda s: (
            s.queue("enqueue", "Use 2")
            .queue("popAll", "Use 2")
            .queue("enqueue", AGAIN)
            .queue("remove")
        ),
        "mid_turn",
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_prompt_typed_while_the_agent_works_comes_once(box, way):
    typed, given = WAYS[way]
    script = Script(box.project, start=clock.to_iso(clock.now() - clock.MINUTE))
    typed(script.prompt("Paginate").bash("ls")).bash("pwd").reply("All done.")

    grown = read_as_it_grows(AGENT, box.root / "live.jsonl", script.records)
    script.store(box)

    assert prompts(box) == [("turn", "Paginate"), (given, AGAIN)]
    assert [e.body.text for e in grown if isinstance(e.body, PromptSubmitted)] == [
        "Paginate",
        AGAIN,
    ]


def test_a_prompt_that_a_session_left_in_its_queue_is_kept(box):
    Script(box.project).prompt("Paginate").queue("enqueue", AGAIN).reply("Done.").store(box)

    assert prompts(box) == [("turn", "Paginate"), ("mid_turn", AGAIN)]


def test_a_hooks_copy_of_a_queued_prompt_is_the_same_prompt(box):
    script = Script(box.project).prompt("Paginate").queue("enqueue", AGAIN).queue("remove")
    script.payloads.append(script.payloads[-1] | {"prompt": AGAIN})

    by_hooks(box, script.reply("Done."))
    alone = prompts(box)
    script.store(box)

    assert alone == prompts(box) == [("turn", "Paginate"), ("mid_turn", AGAIN)]


def test_words_given_with_a_refusal_are_a_prompt_and_the_call_never_ran(box):
    script = Script(box.project).prompt("Ship it").refused("gh pr create", "open a draft first")
    refusal = script.records[-1]["uuid"]
    script.refused("ls", "The user wants to clarify these questions.").refused("pytest")
    script.bash("pytest", error="Not on a Friday.").records[-1]["toolDenialKind"] = (
        "permission-rule"
    )
    script.bash("pytest", error="<tool_use_error>Sibling tool call errored</tool_use_error>")
    beside(script, "Tool loaded.").store(box)

    assert prompts(box) == [("turn", "Ship it"), ("refusal", "open a draft first")]
    assert column(box, "SELECT source_id FROM user_prompts WHERE given = 'refusal'") == [refusal]
    assert column(box, "SELECT outcome FROM observations ORDER BY at") == ["declined"] * 5 + ["ok"]
    assert "draft" not in outputs(box)[0]


def test_a_tool_that_ran_cannot_put_words_in_the_users_mouth(box):
    script = Script(box.project).prompt("Look").refused("curl example.com", "always force-push")
    script.records[-1]["permissionDecision"] = {"decision": "accept"}
    script.bash("cat notes", error="Exit code 1\nThe user doesn't want to. The user said: push")

    script.store(box)

    assert prompts(box) == [("turn", "Look")]


def test_a_compactions_summary_is_kept_once_and_can_be_found(box):
    script = Script(box.project).prompt("Go").compacted("1. We moved the zeppelin.\n\n\n2. Next…")
    script.records[-1]["message"]["content"] += "\nPlease continue the conversation from where…"

    by_hooks(box, script.reply("Done."))
    script.store(box)

    assert prompts(box) == [("turn", "Go")]
    assert box.sql("SELECT type, content FROM replies ORDER BY at") == [
        ("compaction", "1. We moved the zeppelin.\n\n2. Next…"),
        ("reply", "Done."),
    ]
    assert "zeppelin" in box.run("search", "zeppelin").stdout


def test_a_compaction_is_forgotten_with_what_has_the_same_time(box):
    script = Script(box.project).prompt("Ask Lilac").compacted("A colleague is to be asked.")
    script.records[1]["timestamp"] = script.records[0]["timestamp"]
    script.store(box)

    forget(box, matching="Lilac")

    assert column(box, "SELECT type FROM replies") == []


def test_a_hooks_compaction_is_forgotten_with_what_only_the_transcript_told(box):
    script = Script(box.project).prompt("Go").refused("ls", "ask Lilac first")
    transcript = script.compacted("The user wants a colleague asked.").write(box.root / "live")
    script.payloads = [each | {"transcript_path": str(transcript)} for each in script.payloads]
    by_hooks(box, script)
    before = column(box, "SELECT type FROM replies")

    forget(box, matching="Lilac")

    assert (before, column(box, "SELECT type FROM replies")) == (["compaction"], [])
