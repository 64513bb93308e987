"""A real browser on a real worker."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import missing
from tests.sandbox import Sandbox
from tests.viewer.dashboard import Routes

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]
expect.set_options(timeout=30_000)  # it only ends a test that has failed


# Playwright keeps an event loop running, which must be gone before other tests start their own.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        missing("chromium is not on PATH; on Debian, run `apt-get install chromium`")
    with Sandbox(tmp_path_factory.mktemp("browser")) as user, sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET, env=user.env)


@pytest.fixture
def routes(box):
    return Routes(box)


@pytest.fixture
def visit(box, browser):
    """A function that shows a view. Script errors and requests to other hosts fail the test."""
    url, troubles = "", []
    with browser.new_context(locale="en-US", timezone_id="UTC") as context:
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("console", lambda line: "Content Security" in line.text and troubles.append(line))
        page.on("request", lambda sent: sent.url.startswith(url) or troubles.append(sent.url))

        def show(view=""):
            nonlocal url
            url = url or box.json("open", "--no-browser")["url"]
            page.goto(f"{url}#/{view}")
            expect(page.locator("#connection")).to_have_text("Live")
            return page

        yield show
    assert troubles == []
