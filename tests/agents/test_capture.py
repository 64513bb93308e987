"""Other agents' sessions, by way of the commands and the hook."""

ADDRESS = "dev@example.com"


def test_real_transcripts_import_once_with_proper_titles(box, public_data):
    folder = public_data("other-agents")

    first, second = box.json("import", folder), box.json("import", folder)

    assert (first["files"], first["unreadable"], second["new"]) == (11, 0, 0)
    assert box.sql("SELECT agent, count(*) FROM user_prompts GROUP BY 1") == [
        ("codex", 19),
        ("gemini", 8),
    ]
    assert box.sql("SELECT count(DISTINCT project) FROM sdk_sessions") == [(3,)]
    titles = [title for (title,) in box.sql("SELECT title FROM observations")]
    assert len(titles) == 334  # one for each call
    assert {"Ran tests: 245 passed", "Created main.py (main)"} <= set(titles)
    raw = ("Used ", "bash -lc", "apply_patch", "Command:")
    assert [title for title in titles if any(mark in title for mark in raw)] == []


def test_cursor_at_the_claude_code_hook_gets_no_answer_and_leaves_nothing(box):
    payload = {
        "conversation_id": "c1",
        "session_id": "c1",
        "cursor_version": "2.4.0",
        "user_email": ADDRESS,
        "workspace_roots": [str(box.project)],
        "transcript_path": None,
        "prompt": "Add a feed",
    }
    events = {
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "beforeSubmitPrompt",
        "PostToolUse": "postToolUse",
        "PostToolUseFailure": "postToolUseFailure",
        "Stop": "stop",
    }

    answers = [box.hook(payload | {"hook_event_name": e}, wired) for wired, e in events.items()]
    box.run("catch-up", check=False)  # there is no embedding model

    assert answers == [{}] * len(events)
    status = box.json("status")
    assert (status["events"], status["spooled"]) == (0, 0)
    assert box.files_holding(ADDRESS) == []
