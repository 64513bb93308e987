import json

import pytest

from memlog.agents.codex import AGENT
from memlog.agents.reader import Cursor
from memlog.events import ContextCompacted, Edit, PromptSubmitted, SessionContinued, Todo
from memlog.jsonl import Tally
from tests.agents.reading import FOLDER, read, read_as_it_grows, texts, time, titles, write

PARENT, CHILD = (f"01a2af75-0000-7000-8000-00000000000{n}" for n in (1, 2))
PATCH = "*** Begin Patch\n*** Add File: feed.py\n+def feed(): ...\n*** End Patch\n"


def record(kind, second=0, **payload):
    return {"timestamp": time(second), "type": kind, "payload": payload}


def meta(thread=PARENT, second=0, **more):
    return record("session_meta", second, id=thread, cwd=FOLDER, **more)


def turn(turn_id):
    return record("event_msg", type="task_started", turn_id=turn_id)


def said_to_be(kind):
    return {"internal_chat_message_metadata_passthrough": {"content_item_kinds": [kind]}}


def message(role, text, second=1, **more):
    content = [{"text": text}]
    more = (said_to_be("user.text") if role == "user" else {}) | more
    return record("response_item", second, type="message", role=role, content=content, **more)


def call(call_id, name, arguments, output, **more):
    asked = {"name": name, "arguments": json.dumps(arguments), "call_id": call_id, **more}
    return [
        record("response_item", type="function_call", **asked),
        record("response_item", type="function_call_output", call_id=call_id, output=output),
    ]


def exited(code, output=""):
    return f"Wall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"


def running(output=""):
    return f"Wall time: 1.0 seconds\nProcess running with session ID 7\nOutput:\n{output}"


@pytest.fixture
def rollout(tmp_path):
    return tmp_path / f"sessions/2026/01/05/rollout-0-{PARENT}.jsonl"


@pytest.fixture
def events(rollout):
    return lambda *records: read(AGENT, write(rollout, [meta(), *records]))


def test_only_what_the_person_typed_is_a_prompt(events):
    request = "# Files mentioned by the user:\n## a.png\n## My request for Codex:\nFix it\n"

    found = events(
        message("user", "<environment_context>\n</environment_context>"),
        message("user", "# AGENTS.md instructions for /home/dev/blog"),
        message("developer", "<memlog-context>\n</memlog-context>"),
        message("user", "Anything that Codex marks as its own", **said_to_be("new.thing")),
        message("user", "Side conversation boundary.", **said_to_be("unknown")),
        message("user", request, **said_to_be(None)),
        record("event_msg", type="user_message", message=request),
        message("user", "<div> is not centred"),
    )

    assert texts(found) == ["Fix it", "<div> is not centred"]
    assert len({event.key for event in found}) == 2


@pytest.mark.parametrize(
    ("output", "outcome", "text"),
    [
        (exited(0, "Exit code: 1\n"), "ok", "Exit code: 1"),
        (exited(2, "boom\n"), "failed", "boom"),
        ("Exit code: 1\nWall time: 0 seconds\nOutput:\nboom", "failed", "boom"),
        ('{"output": "boom", "metadata": {"exit_code": 1}}', "failed", "boom"),
        ("failed in sandbox X, exit code: 2, stdout: , stderr: boom", "failed", "boom"),
        ("exec command rejected by user", "declined", "exec command rejected by user"),
        ([{"type": "input_text", "text": exited(0, "fine")}], "ok", "fine"),
    ],
)
def test_a_command_has_its_outcome_in_each_of_the_formats(events, output, outcome, text):
    (event,) = events(*call("a", "shell", {"command": ["bash", "-lc", "./go"]}, output))

    assert event.body.input == {"command": "./go"}
    assert (event.body.outcome, event.body.output) == (outcome, text)


@pytest.mark.parametrize(
    ("output", "outcome"),
    [
        ("aborted", "declined"),
        ("aborted by user after 2.1s", "declined"),
        ("user cancelled MCP tool call", "declined"),
        ("patch rejected: writing outside of the project", "declined"),
        ('exec_command failed: CreateProcess { message: "Rejected(no)" }', "declined"),
        ("`rm -rf build` rejected: blocked by policy", "declined"),
        ("exec_command failed: no such shell", "failed"),
        (exited(1, "push rejected by user hook"), "failed"),
    ],
)
def test_a_refused_command_is_told_from_one_that_failed(events, output, outcome):
    (event,) = events(*call("a", "exec_command", {"cmd": "./go"}, output))

    assert event.body.outcome == outcome


def test_a_compactions_summary_is_kept_unless_private_text_came_before(events):
    found = events(
        record("compacted", 1, message="Another language model started on this.\nFeed added."),
        record("compacted", 2, message=""),
        message("user", "<private>lilac</private>", 3),
        record("compacted", 4, message="The user likes lilac."),
    )

    assert [e.body.text for e in found if isinstance(e.body, ContextCompacted)] == ["Feed added."]


@pytest.mark.parametrize(
    ("tool", "arguments", "title"),
    [
        ("shell", {"command": ["apply_patch", PATCH]}, "Created feed.py (feed)"),
        ("exec_command", {"cmd": f"cd a && apply_patch <<E\n{PATCH}E"}, "Created a/feed.py (feed)"),
        ("exec_command", {"cmd": "cat b.py", "workdir": f"{FOLDER}/a"}, "Read a/b.py"),
        ("shell_command", {"command": "cat b.py", "workdir": FOLDER}, "Read b.py"),
        ("view_image", {"path": f"{FOLDER}/logo.png"}, "Read logo.png"),
        ("spawn_agent", {"task_name": "audit", "message": "Look"}, "Delegated: audit"),
    ],
)
def test_calls_get_the_titles_that_any_agents_would(events, tool, arguments, title):
    assert titles(events(*call("a", tool, arguments, exited(0)))) == [title]


def test_a_patch_may_change_move_and_delete_files(events):
    patch = (
        "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n-x\n+y\n"
        "*** Update File: c.py\n@@ def f():\n+z\n*** End of File\n"
        "*** Delete File: d.py\n*** End Patch"
    )

    (event,) = events(*call("a", "apply_patch", {"input": patch}, exited(0)))

    assert event.body.edits == (
        Edit("b.py", "@@\n-x\n+y"),
        Edit("a.py", "", "deleted"),
        Edit("c.py", "@@ def f():\n+z"),
        Edit("d.py", "", "deleted"),
    )


def test_plans_and_answers_are_kept(events):
    questions = {"questions": [{"id": "db", "question": "Which store?"}]}

    plan, asked = events(
        *call(
            "a", "update_plan", {"plan": [{"step": "Test", "status": "pending"}]}, "Plan updated"
        ),
        *call("b", "request_user_input", questions, '{"answers": {"db": {"answers": ["SQLite"]}}}'),
    )

    assert plan.body.todos == (Todo("Test", "pending"),)
    assert asked.body.input == {"answers": {"Which store?": "SQLite"}}


def test_a_slow_command_is_one_call_however_the_file_is_read(rollout):
    records = [
        *(meta(), turn("one"), message("user", "Test"), message("assistant", "Yes")),
        *call("a", "exec_command", {"cmd": "pytest"}, running("..\n")),
        *call("b", "write_stdin", {"session_id": 7}, exited(1, "1 failed, 2 passed in 9s")),
        *(message("assistant", "Yes"), turn("two"), message("user", "Serve")),
        *call("c", "exec_command", {"cmd": "./serve"}, running()),
        record("event_msg", type="task_complete"),
    ]

    grown = read_as_it_grows(AGENT, rollout, records)

    assert grown == read(AGENT, rollout)
    assert texts(grown) == ["Test", "Yes", "Yes", "Serve"]
    assert [(e.key, e.body.outcome, e.body.output) for e in grown if not texts([e])] == [
        ("codex:a", "failed", "..\n1 failed, 2 passed in 9s"),
        ("codex:c", "unknown", ""),
    ]


def test_memlogs_own_calls_are_left_out(events):
    assert not events(
        *call("a", "search", {}, "old text", namespace="mcp__memlog"),
        *call("b", "memlog__search", {}, "old text"),
        *call("c", "exec_command", {"cmd": "memlog show 1"}, running()),
        *call("d", "write_stdin", {"session_id": 7}, exited(0, "old text")),
        *call("e", "exec", {}, "old text"),
    )


@pytest.mark.parametrize("turns", [[], [turn("one")]])
@pytest.mark.parametrize("restamped", [False, True])
def test_a_fork_adds_only_what_is_new(rollout, turns, restamped):
    history = [meta(), *turns, message("user", "Go", 5), message("assistant", "Done", 6)]
    known = {event.key for event in read(AGENT, write(rollout, history))}
    copied = [line | {"timestamp": time(30)} if restamped else line for line in history]
    fork = [meta(CHILD, 30), *copied, *(turns and [turn("two")]), message("user", "Go", 40)]

    new = [event for event in read(AGENT, write(rollout, fork)) if event.key not in known]

    assert len(new) == 2
    assert {(event.session, event.body) for event in new} == {
        (CHILD, PromptSubmitted(text="Go", via="transcript")),
        (CHILD, SessionContinued(PARENT)),
    }


def test_a_subagents_calls_belong_to_the_session_that_started_it(rollout):
    write(rollout, [meta(), *call("a", "spawn_agent", {}, json.dumps({"agent_id": CHILD}))])
    source = {"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}}
    work = [message("user", "Look"), *call("b", "exec_command", {"cmd": "ls"}, exited(0))]
    next_day = rollout.parent.with_name("06") / f"rollout-1-{CHILD}.jsonl"
    write(next_day, [meta(CHILD, source=source), *work])

    assert AGENT.companions(rollout) == [next_day]
    assert [(e.session, e.body.subagent) for e in read(AGENT, next_day)] == [(PARENT, CHILD)]


def test_a_bad_line_costs_only_itself(rollout):
    write(rollout, [meta(), message("user", "Hi") | {"timestamp": "?"}, message("user", "Hello")])
    rollout.write_bytes(b"\xef\xbb\xbf" + rollout.read_bytes().replace(b"\n", b"\r\n") + b'{"tim')
    tally = Tally()

    assert texts(AGENT.read_transcript(rollout, Cursor(), tally)) == ["Hello"]
    assert tally.unreadable == 2


def script(call_id, source, printed, *between):
    asked = record("response_item", type="custom_tool_call", name="exec", call_id=call_id)
    asked["payload"]["input"] = source
    output = [{"text": "Script completed\nOutput:\n"}, {"text": printed}]
    answer = {"type": "custom_tool_call_output", "call_id": call_id, "output": output}
    return [asked, *between, record("response_item", **answer)]


def test_a_command_that_the_sandbox_stopped_is_found_and_a_reported_one_not_doubled(rollout):
    failed = json.dumps({"exit_code": 2, "output": "no", "wall_time_seconds": 1})
    item = {"type": "CommandExecution", "id": "x", "command": ["sh", "-c", "make"]}
    records = [
        meta(history_mode="paginated"),
        *script("a", "tools.exec_command({cmd: 'git commit'})", failed),
        *script("b", "tools.exec_command({cmd: 'make'})", failed),
        record("event_msg", type="item_completed", item=item),
        record("event_msg", type="task_complete"),
    ]

    found = read(AGENT, write(rollout, records))

    assert [event.body.input["command"] for event in found] == ["make", "git commit"]


def test_a_scripts_calls_are_found_where_codex_keeps_no_record_of_each(events):
    changes = {"a.py": {"type": "add", "content": "x"}}
    patched = record("event_msg", type="patch_apply_end", call_id="p", changes=changes)
    whole = json.dumps({"exit_code": 2, "output": "boom", "wall_time_seconds": 1})
    several = "tools.exec_command({cmd: 'cat .env'}); tools.exec_command({cmd: `ls ${x}`})"

    found = events(
        *script("a", 'tools.apply_patch("+tools.exec_command({cmd: 1})")', "{}", patched),
        *script("b", r'text(await tools.exec_command({"cmd":"echo \"}\"",workdir:"a"}))', whole),
        *script("c", several, "KEY=1"),
    )

    assert [(e.body.input, e.body.output, e.body.outcome) for e in found] == [
        ({"file_path": "a.py"}, "", "ok"),
        ({"command": 'cd a && echo "}"'}, "boom", "failed"),
        ({"command": "cat .env"}, "", "unknown"),
        ({"source": several}, "", "unknown"),
    ]
