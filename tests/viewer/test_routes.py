import json
import posixpath
import re
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest

from memlog import processes
from memlog.projections.store import open_tables
from memlog.recall.records import feed
from tests.sandbox import eventually
from tests.scripts import Script


def ask(box, path, **headers):
    connection = HTTPConnection("127.0.0.1", processes.find(box.home, "worker").port, timeout=60)
    connection.request("GET", path, headers={"Connection": "close", **headers})
    return closing(connection.getresponse())


def first_change(box, last_id):
    with ask(box, "/viewer/api/stream?after=0", **{"Last-Event-ID": str(last_id)}) as stream:
        return next(json.loads(line[5:]) for line in stream if line.startswith(b"data:"))


def test_the_page_and_its_routes_give_nothing_away(box):
    box.configure(API_KEY="dummy-key", SYNC_URL="dummy-url")
    box.start_worker()
    token = processes.find(box.home, "worker").token

    with ask(box, "/") as page:
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
    with ask(box, f"/?token={token}") as redirect:
        assert (redirect.status, redirect.headers["Location"]) == (303, "/")
        cookie = set(redirect.headers["Set-Cookie"].split("; "))
        assert {f"memlog_token={token}", "HttpOnly", "SameSite=strict"} <= cookie
    with ask(box, "/viewer/api/settings") as settings:
        assert settings.headers["Cache-Control"] == "no-store"
        assert b"dummy" not in settings.read()

    for key in ("CLAUDE_PATH", "claude_path"):
        assert box.http("/viewer/api/settings", {"changes": {key: "other"}})[0] == 400
    assert "other" not in box.home.settings.read_text()

    for path, status in {
        f"feed?at={2**70}": 400,
        "stream?after=soon": 400,
        "records/99": 404,
        "events/99": 404,
        "session?session=gone": 404,
    }.items():
        assert box.http(f"/viewer/api/{path}")[0] == status, path


def test_the_page_names_every_script_of_its_first_screen_so_that_none_waits_for_another(routes):
    def text(path):
        return routes.client.get(f"http://localhost{path}").text

    needed = ["/viewer/static/app.js", "/viewer/static/views/knowledge.js"]
    for path in needed:
        for name in re.findall(r'from "(.+\.js)";', text(path)):
            if (imported := posixpath.normpath(f"{path}/../{name}")) not in needed:
                needed.append(imported)

    assert sorted(re.findall(r'"(/viewer/\S+\.js)"', text("/"))) == sorted(needed)


def test_the_stream_resumes_from_the_last_id_while_another_tab_reads_nothing(box):
    box.start_worker()
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
        stalled.connect(("127.0.0.1", processes.find(box.home, "worker").port))
        stalled.sendall(b"GET /viewer/api/stream?after=0 HTTP/1.1\r\nHost: localhost\r\n\r\n")

        script = Script(box.project)
        for number in range(100):
            script.prompt(f"{number} " + "word " * 300)
        script.store(box)
        processes.wake(box.home, "worker")
        seen = first_change(box, 0)["position"]
        box.hook(Script(box.project).prompt("Add a feed").payloads[1])
        eventually(lambda: box.sql("SELECT 1 FROM session_summaries WHERE request = 'Add a feed'"))

        assert {entry["title"] for entry in first_change(box, seen)["written"]} == {"Add a feed"}

    assert first_change(box, seen + 1000)["reset"], "a restored log must reset the tab"
    box.run("forget", "--session", script.id, "--yes")
    box.run("replay", "tables")
    assert first_change(box, seen)["reset"], "rebuilt tables don't know what the tab must drop"


def test_a_stream_ends_cleanly_when_the_worker_stops(box):
    Script(box.project).prompt("Add a sitemap").store(box)
    box.start_worker()
    with ask(box, "/viewer/api/stream?after=0") as stream:
        assert any(line.startswith(b"data:") for line in stream)
        box.run("worker", "stop")

    assert "Cancel" not in (box.home.logs / "worker.log").read_text()


def test_a_page_of_the_feed_takes_no_more_steps_when_there_is_more_behind_it(box):
    def add_session(start, calls):
        script = Script(box.project, start=start).prompt("Read it all")
        for number in range(calls):
            script.read(f"post{number}.md")
        script.store(box)

    def steps(**filters):
        taken = []
        with open_tables(box.home.tables) as db:
            db.set_progress_handler(lambda: taken.append(1), 10)
            assert len(feed.newest(db, **filters).entries) == feed.PAGE
        return len(taken)

    add_session("2026-02-01", 100)
    [(project, last)] = box.sql("SELECT project_id, max(at) FROM observations")
    asked = [{}, {"project_id": project}, {"type_": "observation"}, {"before": (last, 0)}]
    before = [steps(**filters) for filters in asked]

    add_session("2026-01-01", 400)

    assert [steps(**filters) for filters in asked] == pytest.approx(before, rel=0.1)
