import socket
import subprocess
import sys

import pytest

from memlog import problems
from memlog.errors import MemlogError
from tests.sandbox import eventually
from tests.scripts import Script
from tests.sync.machines import on_server
from tests.sync.postgres import PASSWORD, sql


@pytest.fixture
def dead_end():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def address(held):
    return f"127.0.0.1:{held.getsockname()[1]}"


def python(box, code):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=box.env, capture_output=True, encoding="utf-8")


def test_what_another_machine_did_can_be_searched_at_once(laptop, desktop):
    laptop.work("Add a sitemap")
    desktop.env["MEMLOG_SYNC_PROJECTS"] = "blog, shop"

    assert laptop.json("sync")["sent"] == 4
    done = desktop.run("sync")

    assert done.stdout == "Sent 0 events and received 4.\n"
    assert "names shop" in done.stderr
    assert desktop.json("search", "sitemap", "--mode", "keyword")["results"]


def test_the_worker_sends_and_receives_by_itself(url, laptop, desktop):
    desktop.work("Add a feed")
    desktop.sync()

    Script(laptop.project).prompt("Add a sitemap").fire(laptop)

    eventually(lambda: "Add a sitemap" in on_server(url))
    eventually(lambda: laptop.prompts() == {"Add a sitemap", "Add a feed"})


def test_an_unreachable_server_shows_in_status_and_loses_nothing(url, laptop, dead_end):
    laptop.configure(SYNC_URL=f"postgresql://dev:{PASSWORD}@{address(dead_end)}/memory")
    Script(laptop.project).prompt("Add a sitemap").fire(laptop)
    eventually(lambda: "sync" in problems.current(laptop.home))

    failed = laptop.run("sync", check=False)

    assert failed.returncode == 1
    assert "the connection was refused" in failed.stderr
    assert "the connection was refused" in laptop.json("status")["problems"]["sync"]
    assert [path.name for path in laptop.files_holding(PASSWORD)] == ["settings.json"]

    laptop.run("worker", "stop")
    laptop.share("blog")
    laptop.sync()
    assert "Add a sitemap" in on_server(url)
    assert "sync" not in problems.current(laptop.home)


def test_a_wrong_url_gets_its_cause_and_never_its_password(url, laptop, dead_end):
    dead_end.listen()  # and never answers
    silent = address(dead_end)
    for wrong, cause in (
        (url.replace(PASSWORD, "sesame"), "did not accept the user and password"),
        (url + "x", "no such database"),
        (url + "?sslmode=sesame", "an option in the URL is not valid"),
        (url + "?connect_timeout=sesame", "an option in the URL is not valid"),
        (f"postgresql://dev:sesame@{silent}/memory?connect_timeout=2", "did not answer in time"),
        (f"postgresql://dev:open@sesame@{silent}/memory", "not a PostgreSQL URL"),
        (f"postgresql://127.0.0.1:open/sesame@{silent}/memory", "not a PostgreSQL URL"),
        (f"postgresql://dev:%sesame@{silent}/memory", "not a PostgreSQL URL"),
        (f"mysql://dev:sesame@{silent}/memory", "not a PostgreSQL URL"),
        ("", "Set SYNC_URL"),
    ):
        laptop.configure(SYNC_URL=wrong)
        with pytest.raises(MemlogError, match=cause) as raised:
            laptop.sync()
        assert "sesame" not in str(raised.value)


def test_a_user_needs_only_the_schema(url, laptop):
    sql(url, f"CREATE USER guest PASSWORD '{PASSWORD}'")
    laptop.configure(SYNC_URL=url.replace("//dev:", "//guest:"), SYNC_PROJECTS="*")
    laptop.work("Add a sitemap")
    with pytest.raises(MemlogError, match="may create and write the schema"):
        laptop.sync()

    sql(url, "CREATE SCHEMA memlog AUTHORIZATION guest")

    assert laptop.sync().sent == 4


def test_a_server_of_a_newer_format_is_left_alone(url, laptop):
    laptop.sync()
    sql(url, "UPDATE memlog.hub SET format = format + 1")
    laptop.work("Add a sitemap")

    with pytest.raises(MemlogError, match="Upgrade memlog"):
        laptop.sync()
    assert on_server(url) == ""


def test_without_psycopg_the_error_names_the_extra(laptop):
    hide = "import sys; sys.modules['psycopg'] = None; sys.argv[1:] = ['sync']"

    done = python(laptop, f"{hide}; from memlog.cli.entry import main; main()")

    assert done.returncode == 1
    assert "'.[sync]'` in your clone" in done.stderr.splitlines()[0]


def test_without_a_url_the_worker_rests_and_loads_no_driver(box):
    done = python(
        box,
        "import sys; from memlog.home import Home; from memlog.exchange.sync import background;"
        "print(background.run(Home()), 'psycopg' in sys.modules)",
    )

    assert done.stdout == "None False\n"
