"""What a tab shows while the worker is away, and when it is back."""

import socket
import subprocess
import sys
from types import SimpleNamespace

from playwright.sync_api import expect

from memlog import processes
from memlog.cli import worker as commands
from tests.sandbox import eventually
from tests.scripts import Script

# Other systems can't tell the worker who is at the other end of a connection.
NOT_ON_LINUX = """
from memlog.home import Home
from memlog.server import guard, worker
guard.peer_uid = lambda *_: None
worker.run_worker(Home())
"""


def test_nothing_old_passes_for_an_answer_and_all_recovers(box, visit):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box.env["MEMLOG_WORKER_PORT"] = str(port)
    Script(box.project).prompt("Add a sitemap").store(box)
    feed = visit("feed?type=prompt")
    search, failed = (feed.context.new_page() for _ in range(2))
    for tab in (search, failed):
        tab.goto(feed.url.partition("#")[0] + "#/search?q=sitemap&mode=keyword&type=prompt")
        expect(tab.locator(".card")).to_contain_text(["Add a sitemap"])
        tab.wait_for_function(
            "() => performance.getEntries().some(e => /sessions.js/.test(e.name))"
        )

    box.run("worker", "stop")
    expect(feed.get_by_role("alert")).to_contain_text("may be out of date")
    feed.locator(".entry").click()
    search.get_by_role("searchbox").fill("tags")
    failed.get_by_role("link", name="Sessions").click()
    for tab in (feed, search, failed):
        expect(tab.locator("main")).to_contain_text("The worker doesn't answer")
    Script(box.project).prompt("Add a feed").prompt("Add tags").store(box)
    box.start_worker()

    expect(feed.locator(".wording")).to_have_text(["Add tags", "Add a feed", "Add a sitemap"])
    expect(feed.locator(".entry[open]")).to_contain_text("Timeline")
    expect(feed.get_by_role("alert")).to_be_hidden()
    expect(search.locator(".card")).to_contain_text(["Add tags"])
    expect(failed.locator(".card")).to_have_count(2)

    box.run("worker", "stop")
    with socket.create_server(("127.0.0.1", port)):
        url = box.json("open", "--no-browser")["url"]
        expect(feed.get_by_role("alert")).to_contain_text("memlog open")
        search.goto(f"{url}#/health")
        expect(search.locator("main")).to_contain_text(f"Port {port} is taken")
        expect(search.locator("#connection")).to_have_text("Live")
    assert "Traceback" not in (box.home.logs / "worker.log").read_text()


def test_off_linux_a_token_in_a_cookie_lets_the_browser_in(box, browser, monkeypatch, capsys):
    Script(box.project).prompt("Add a sitemap").store(box)
    worker = subprocess.Popen([sys.executable, "-c", NOT_ON_LINUX], env=box.env)
    eventually(lambda: processes.find(box.home, processes.WORKER))
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform="darwin"))
    commands.open_(browser=False)
    url = capsys.readouterr().out.split()[-1]
    bare = url.partition("?")[0]

    with browser.new_page() as page:
        assert page.goto(bare).status == 403
        page.goto(f"{url}#/feed?type=prompt")
        expect(page.locator(".wording")).to_have_text(["Add a sitemap"])
        expect(page.locator("#connection")).to_have_text("Live")
        assert (page.url, page.evaluate("document.cookie")) == (f"{bare}#/feed?type=prompt", "")

        page.context.add_cookies([{"name": "memlog_token", "value": "earlier", "url": bare}])
        page.get_by_role("link", name="Sessions").click()
        expect(page.locator(".empty")).to_contain_text("memlog open")
    worker.terminate()
    worker.wait()
