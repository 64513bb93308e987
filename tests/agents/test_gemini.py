import hashlib
import json

import pytest

from memlog.agents.gemini import AGENT
from memlog.events import Todo
from tests.agents.reading import FOLDER, read, read_as_it_grows, texts, time, titles, write

HEADER = {"sessionId": "s1", "projectHash": hashlib.sha256(FOLDER.encode()).hexdigest()}


def message(message_id, kind, content, *calls):
    return {
        "id": message_id,
        "timestamp": time(1),
        "type": kind,
        "content": content,
        "toolCalls": calls,
    }


def call(name, args, output="", status="success", **more):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": name, "name": name, "args": args, "status": status, "result": result, **more}


@pytest.fixture
def chat(box):
    return box.user / ".gemini/tmp/blog/chats/session-1.jsonl"


@pytest.fixture
def events(chat):
    return lambda *calls: read(AGENT, write(chat, [HEADER, message("m", "gemini", "", *calls)]))


def test_both_formats_give_the_same_events(chat):
    shell = call("run_shell_command", {"command": "ls"}, "Output: a.py")
    prompt, reply = message("a", "user", "List"), message("b", "gemini", "Here", shell)
    old = chat.with_name("session-0.json")
    changes = [
        *(HEADER, prompt, message("b", "gemini", "Here")),
        *(message("b", "gemini", "Here", shell | {"status": "scheduled"}), reply),
        {"$set": {"messages": [prompt, message("b", "gemini", [{"text": "Here"}])]}},
        {"$rewindTo": "a"},
    ]

    grown = read_as_it_grows(AGENT, chat, changes)
    old.write_text(json.dumps(HEADER | {"messages": [prompt, reply]}, indent=2))

    assert grown == read(AGENT, chat) == read(AGENT, old)
    assert [event.key for event in grown] == ["gemini:a", "gemini:b", "gemini:run_shell_command"]


def test_only_what_the_person_typed_and_the_model_said_is_kept(chat):
    injected = "<hook_context>&lt;memlog-context&gt;\nold\n&lt;/memlog-context&gt;</hook_context>"
    attached = [{"text": "\n--- Content from referenced files ---"}, {"text": "KEY=1"}]
    records = [
        HEADER,
        message("a", "user", [{"text": "<session_context>\nToday is"}]),
        message("b", "user", [{"text": injected}]),
        message("c", "user", [{"text": f"{injected}\n\nFix @.env"}, *attached]),
        message("d", "user", [{"functionResponse": {}}, {"text": "Binary content provided"}]),
        message("e", "gemini", [{"text": "Hmm", "thought": True}, {"text": "Fixed"}]),
        message("f", "info", "Request cancelled."),
        message("g", "user", [{"text": "System: Potential loop detected. Details: none"}]),
        message("h", "user", [{"text": "System: Debian"}]),
    ]

    assert texts(read(AGENT, write(chat, records))) == ["Fix @.env", "Fixed", "System: Debian"]


@pytest.mark.parametrize(
    ("report", "outcome", "output"),
    [
        ("Command: x\nDirectory: (root)\nOutput: (empty)\nError: (none)\nExit Code: 0", "ok", ""),
        ("<untrusted_context>\nOutput: no  \nExit Code: 3\n</untrusted_context>", "failed", "no"),
        ("Output: a\nOutput: b\nProcess Group PGID: 9", "ok", "a\nOutput: b"),
    ],
)
def test_a_commands_exit_code_decides_its_outcome(events, report, outcome, output):
    (event,) = events(call("run_shell_command", {"command": "x"}, report))

    assert (event.body.outcome, event.body.output) == (outcome, output)


@pytest.mark.parametrize(
    ("report", "outcome"),
    [
        ("Tool execution blocked: not on a Friday", "declined"),
        ("Tool execution denied by policy.", "declined"),
        ('Tool execution for "Shell" denied by policy.', "declined"),
        ("Output: upload denied by policy\nExit Code: 1", "failed"),
    ],
)
def test_a_refused_command_is_told_from_one_that_failed(events, report, outcome):
    (event,) = events(call("run_shell_command", {"command": "x"}, report, "error"))

    assert event.body.outcome == outcome


def test_calls_get_the_titles_that_any_agents_would(events):
    file = f"{FOLDER}/a.py"
    shown = {
        "fileDiff": "Index: a.py\n--- a.py\n+++ a.py\n@@ -2,1 +2,1 @@\n-    x()\n+    y()\n",
        "originalContent": "def total():\n    x()\n",
    }
    matches = 'Found 1 match for pattern "x" in path ".":\n---\nFile: a.py\nL2: x()\n---'

    assert titles(
        events(
            call("read_file", {"absolute_path": file}, "def total():\n    x()"),
            call("replace", {"file_path": file}, resultDisplay=shown),
            call("grep_search", {"pattern": "x"}, matches),
            call("list_directory", {"path": FOLDER}, f"Directory listing for {FOLDER}:\na.py"),
            call("list_directory", {"path": "."}, "Path must be absolute", "error"),
            call("web_fetch", {"prompt": "Sum up https://example.com/a"}),
            call("run_shell_command", {"command": "rm a.py"}, status="cancelled"),
            call("mcp_db_query", {}, displayName="query (db MCP Server)"),
        )
    ) == [
        "Read a.py (total)",
        "Changed total in a.py",
        "Searched for x: found in a.py",
        "Listed files: only a.py",
        "Could not list files",
        "Fetched example.com/a",
        "Stopped from trying to run rm a.py",
        "Used query (db)",
    ]


def test_todos_and_answers_are_kept(events):
    todos, asked = events(
        call("write_todos", {"todos": [{"description": "Test", "status": "cancelled"}]}),
        call("ask_user", {"questions": [{"question": "Which?"}]}, '{"answers": {"0": "SQLite"}}'),
    )

    assert todos.body.todos == (Todo("Test", "deleted"),)
    assert asked.body.input["answers"] == {"Which?": "SQLite"}


def test_files_read_in_bulk_are_only_named(events):
    (event,) = events(call("read_many_files", {"include": ["*"]}, "--- /a/.env ---\n\nA=hunter2"))

    assert event.body.output == "/a/.env"


def test_memlogs_own_calls_are_left_out(events):
    assert not events(
        call("mcp_memlog_search", {}, "old text"),
        call("search", {}, "old text", displayName="search (memlog MCP Server)"),
        call("run_shell_command", {"command": "memlog show 1"}, "Output: old text"),
    )


@pytest.mark.parametrize("clue", ["marker", "registry", "neighbour"])
def test_the_folder_is_recovered_from_its_hash(chat, clue):
    write(chat, [HEADER, message("a", "user", "Hi")])
    if clue == "marker":
        (chat.parents[1] / ".project_root").write_text(FOLDER)
    elif clue == "registry":
        write(chat.parents[3] / "projects.json", [{"projects": {"/other": "o", FOLDER: "blog"}}])
    else:
        look = call("read_file", {"file_path": f"{FOLDER}/src/a.py"})
        write(chat.with_name("session-2.jsonl"), [HEADER, message("b", "gemini", "", look)])

    assert [event.place.path for event in read(AGENT, chat)] == [FOLDER]


def test_with_no_match_the_folder_is_where_the_files_were(events):
    found = events(*(call("read_file", {"file_path": f"/moved/{f}"}) for f in ("a/x", "ab/y")))

    assert {event.place.path for event in found} == {"/moved"}


def test_with_no_clue_the_project_is_named_by_its_hash(chat):
    (event,) = read(AGENT, write(chat, [HEADER, message("a", "user", "Hi")]))

    assert event.place.name == f"gemini-{HEADER['projectHash'][:8]}"


def test_a_subagents_calls_belong_to_the_session_that_started_it(chat):
    write(chat, [HEADER])
    header = HEADER | {"sessionId": "kid", "kind": "subagent"}
    work = message("a", "gemini", "Looking", call("glob", {"pattern": "*"}))
    own_chat = write(chat.parent / "s1/kid.jsonl", [header, work])

    assert AGENT.companions(chat) == [own_chat]
    assert [(e.session, e.body.subagent) for e in read(AGENT, own_chat)] == [("s1", "kid")]
