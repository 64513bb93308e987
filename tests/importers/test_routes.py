import json

import pytest

from tests.importers.stores import ClaudeMem, move_in
from tests.sandbox import Sandbox


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    """One for all of these tests, since it is slow to start."""
    with Sandbox(tmp_path_factory.mktemp("routes")) as box:
        box.configure(EXCLUDED_PROJECTS="diary", SKIP_TOOLS="Skill")
        source = ClaudeMem(box.root / "claude-mem.db").session("old", "shop").prompt("Fix the cart")
        source.observation("Cart | totals fixed", id=900, type="bugfix", files_modified=["cart.py"])
        source.observation("Cart leaks keys", type="security_alert", facts=["In the log"])
        move_in(box, source.summary("Cart repair", next_steps="Rotate the keys").path)
        box.start_worker()
        yield box


def post(box, action, session, **body):
    status, answer = box.http(f"/api/sessions/{action}", {"contentSessionId": session, **body})
    assert status == 200, answer
    return answer


def text(box, path):
    return box.http(path)[1]["content"][0]["text"]


def titles(box, query):
    found = box.http(f"/api/search?format=json&project=shop&{query}")[1]
    return [
        row["title"] for group in ("observations", "sessions", "prompts") for row in found[group]
    ]


def test_what_was_posted_survives_the_workers_death(box):
    box.start_worker()
    call = {"tool_name": "Bash", "tool_input": {"command": "make feed"}, "tool_use_id": "toolu_1"}

    started = post(box, "init", "s1", project="blog", prompt="Add a feed")
    for _ in range(2):
        assert post(box, "observations", "s1", cwd=str(box.project), **call) == {"status": "queued"}
    post(
        box, "summarize", "s1", last_assistant_message="Done.\n\nNext steps:\n1. Validate the feed"
    )
    box.kill_processes()

    assert (started["promptNumber"], started["status"]) == (1, "initialized")
    assert "Validate the feed" in box.run("context", "--project", "blog").stdout
    assert box.sql("SELECT project, tool_name FROM observations") == [("blog", "Bash")]
    assert box.sql("SELECT id FROM session_summaries") == [(started["sessionDbId"],)]


def test_what_is_left_out_is_answered_with_the_reason(worker):
    answers = [
        post(worker, "init", "a", project="blog", prompt="<private>walrus</private>"),
        post(worker, "observations", "a", tool_name="Skill", tool_response="walrus"),
        post(worker, "init", "b", project="diary", prompt="walrus"),
        post(worker, "observations", "b", tool_name="Bash", tool_response="walrus"),
    ]

    reasons = ["private", "tool_excluded", "project_excluded", "project_excluded"]
    assert [answer["reason"] for answer in answers] == reasons
    assert worker.files_holding("walrus") == []


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/api/sessions/init", {"prompt": "Hello"}, "contentSessionId"),
        ("/api/sessions/init", {"claudeSessionId": "a", "prompt": 5}, "prompt"),
        ("/api/sessions/observations", {"contentSessionId": "a"}, "tool_name"),
        ("/api/sessions/summarize", {"contentSessionId": ""}, "contentSessionId"),
        ("/api/observations/batch", {"ids": ["many"]}, "ids"),
        ("/api/search?query=x&orderBy=size", None, "orderBy"),
        ("/api/search?query=", None, "query"),
        ("/api/context/inject", None, "project"),
    ],
)
def test_a_bad_request_gets_a_400_that_names_the_field(worker, path, body, field):
    status, answer = worker.http(path, body)

    assert status == 400
    assert field in answer["error"]


def test_search_answers_in_the_shape_that_was_asked_for(worker):
    report = text(worker, "/api/search?query=cart")

    assert report.startswith('Found 4 result(s) matching "cart" (2 obs, 1 sessions, 1 prompts)')
    assert "**cart.py**" in report
    assert "| ● | Cart \\| totals fixed |" in report
    assert text(worker, "/api/search?query=zebra") == 'No results found matching "zebra"'
    assert len(worker.http("/api/search?q=cart")[1]["results"]) == 4


def test_search_takes_claude_mems_filters(worker):
    assert titles(worker, "query=cart&type=prompts") == ["Fix the cart"]
    assert titles(worker, "type=bugfix") == titles(worker, "files=cart") == ["Cart | totals fixed"]
    assert titles(worker, "obs_type=security_alert") == ["Cart leaks keys"]
    assert titles(worker, "type=observations&orderBy=date_asc&offset=1") == ["Cart leaks keys"]
    assert titles(worker, "dateStart=2026-01-06") == titles(worker, "platformSource=codex") == []


def test_batch_gives_rows_newest_first_by_our_ids_or_the_old_ones(worker):
    (ours,) = worker.http("/api/search?format=json&query=leaks")[1]["observations"]

    _, rows = worker.http("/api/observations/batch", {"ids": ["claude-mem:900", ours["id"], 9999]})

    assert [row["title"] for row in rows] == ["Cart leaks keys", "Cart | totals fixed"]
    assert json.loads(rows[0]["facts"]) == ["In the log"]


def test_timeline_centres_on_an_id_a_time_or_a_query(worker):
    for anchor in ("anchor=claude-mem:900", "anchor=2026-01-05T09:03:30Z", "query=totals"):
        report = text(worker, f"/api/timeline?{anchor}&depth_after=0")

        assert report.index("Fix the cart") < report.index("totals fixed <- **ANCHOR**")
        assert "leaks" not in report
    assert worker.http("/api/timeline?anchor=9999")[1]["isError"]


def test_inject_gives_the_context_of_a_repository_or_its_worktree(worker):
    for query in ("project=shop", "projects=shop,shop/shop-cache"):
        assert "Rotate the keys" in worker.http(f"/api/context/inject?{query}")[1]
