import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from memlog import database
from memlog.admin import backups
from memlog.capture.gate import open_gate
from memlog.errors import MemlogError
from memlog.exchange.sync import exchange, syncing
from memlog.exchange.sync.connection import connect
from memlog.exchange.sync.hub import Hub
from memlog.log.rows import Row
from tests.sandbox import eventually
from tests.scripts import Script
from tests.sync.machines import on_server, sync_all
from tests.sync.postgres import sql


def future_row(key, session=""):
    return Row(0, key, "dreamt", 7, 1, "agent", "elsewhere", session, "", None, '{"of":"\\u0000"}')


def test_homes_converge_on_one_project_whatever_the_order(machine, laptop, desktop):
    container = machine("container")
    laptop.work("Add a sitemap")
    desktop.work("Add a feed")
    sync_all(desktop, laptop)
    container.work("Add tags")
    laptop.work("Add search")

    sync_all(container, laptop, desktop, container)

    assert laptop.prompts() == {"Add a sitemap", "Add a feed", "Add tags", "Add search"}
    assert laptop.rows() == desktop.rows() == container.rows()
    assert laptop.sql("SELECT name FROM projects") == [("blog",)]
    assert laptop.events() == desktop.events(), "origins included, which decide who distills"
    assert [(o.sent, o.received) for o in sync_all(laptop, desktop)] == [(0, 0), (0, 0)]


def test_homes_that_meet_a_new_server_at_once_lose_nothing(machine, monkeypatch):
    monkeypatch.setattr(exchange, "BATCH", 2)
    machines = [machine(f"container{number}") for number in range(3)]
    for number, each in enumerate(machines):
        each.work(f"Task {number}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda each: each.sync(), machines))
    sync_all(*machines)

    assert [each.prompts() for each in machines] == [{"Task 0", "Task 1", "Task 2"}] * 3


def test_a_row_that_commits_late_is_not_skipped(url, laptop, desktop):
    laptop.work("Add a sitemap")
    with connect(url) as db, ThreadPoolExecutor() as pool:
        slow = Hub(db)
        with slow.writing():
            slow.append([future_row("slow:1")])
            later = pool.submit(laptop.sync)
            eventually(lambda: later.done() or sql(url, "SELECT 1 FROM pg_locks WHERE NOT granted"))
            desktop.sync()
        later.result()

    sync_all(desktop, laptop)

    assert "slow:1" in desktop.events()
    assert desktop.events() == laptop.events()


def test_a_sync_that_is_cut_off_goes_on_from_there(url, laptop, desktop, monkeypatch):
    monkeypatch.setattr(exchange, "BATCH", 3)
    laptop.work("Add a sitemap")
    total = len(laptop.events())

    def cut(step, _):
        if step in ("sending", "receiving"):
            others = "datname = current_database() AND application_name = 'memlog'"
            sql(url, f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE {others}")

    for each, count in ((laptop, "sent"), (desktop, "received")):
        with pytest.raises(MemlogError, match="cut off"):
            syncing.sync(each.home, cut)
        assert getattr(each.sync(), count) == total - 3

    assert desktop.rows() == laptop.rows()


def test_a_home_that_is_up_to_date_reads_nothing_again(laptop):
    laptop.work("Add a sitemap")
    laptop.sync()
    steps = []

    syncing.sync(laptop.home, lambda step, _: steps.append(step))

    assert steps == []


def test_odd_text_and_events_from_the_future_arrive_unchanged(laptop, desktop):
    laptop.share("*")
    Script(laptop.project).prompt("nul \0 'q' %s \\ 日本").bash("cat", "a\0b").store(laptop)
    with open_gate(laptop.home) as gate:
        long_key = "".join(f"{number**7:x}" for number in range(2000))
        gate.receive([future_row(long_key, session="s'\"\\é")])

    sync_all(laptop, desktop)

    assert long_key in desktop.events()
    assert desktop.events() == laptop.events()


def test_what_is_received_is_redacted_by_this_homes_patterns(laptop, desktop):
    laptop.work("Deploy with ticket-4711")
    desktop.share("blog", REDACT_PATTERNS=[r"ticket-\d+"])

    sync_all(laptop, desktop)

    assert len(desktop.prompts()) == 1
    assert desktop.files_holding("ticket-4711") == []


def test_an_unreadable_row_on_the_server_holds_nothing_up(url, laptop, desktop):
    laptop.sync()
    sql(url, "INSERT INTO memlog.events VALUES (DEFAULT, 'k', 't', '', 0, false, 'noise')")
    laptop.work("Add a sitemap")

    sync_all(laptop, desktop)

    assert desktop.prompts() == {"Add a sitemap"}


def test_a_restored_log_gets_back_what_it_lost(laptop, desktop, tmp_path):
    laptop.work("Add a sitemap")
    backups.back_up(laptop.home, tmp_path / "backup.db")
    desktop.work("Add a feed")
    sync_all(desktop, laptop)

    database.delete(laptop.home.events)
    shutil.copy(tmp_path / "backup.db", laptop.home.events)
    laptop.work("Add tags")  # in the very positions that were lost
    sync_all(laptop, desktop)

    assert laptop.prompts() == desktop.prompts() == {"Add a sitemap", "Add a feed", "Add tags"}


def test_holes_in_a_salvaged_log_are_filled(laptop):
    laptop.work("Add a sitemap")
    laptop.sync()
    whole = laptop.events()
    with closing(sqlite3.connect(laptop.home.events)) as db, db:
        db.execute("DELETE FROM events WHERE type = 'prompt_submitted'")

    assert laptop.sync().received == 1
    assert laptop.events() == whole


@pytest.mark.parametrize(
    "loss",
    [
        "DROP SCHEMA memlog CASCADE",
        "DELETE FROM memlog.events WHERE seq > 1; ALTER TABLE memlog.events ALTER seq RESTART 2",
    ],
    ids=["made anew", "restored"],
)
def test_a_server_that_lost_events_is_filled_again(url, laptop, desktop, loss):
    laptop.work("Add a sitemap")
    laptop.sync()
    sql(url, loss)
    desktop.work("Add a feed")

    sync_all(desktop, laptop, desktop)

    assert "Add a sitemap" in on_server(url)
    assert laptop.prompts() == desktop.prompts() == {"Add a sitemap", "Add a feed"}


def test_a_transcript_that_both_homes_imported_counts_once(laptop, desktop):
    laptop.work("Add a sitemap").store(desktop)

    outcomes = sync_all(laptop, desktop, laptop)

    assert (outcomes[1].sent, outcomes[1].received) == (0, 0)
    assert desktop.rows() == laptop.rows()


def test_a_changed_digit_in_the_record_of_progress_skips_nothing(laptop, desktop):
    laptop.work("First")
    laptop.sync()
    file = laptop.home.path / "sync.json"
    file.write_text(file.read_text().replace('"pushed":', '"pushed":9'))

    laptop.work("Second")
    sync_all(laptop, desktop)

    assert desktop.prompts() == {"First", "Second"}
