import shutil

import psycopg
import pytest

from memlog import clock, database
from memlog.admin import backups
from memlog.capture.ingest import ingest
from memlog.curation import forgetting, purging
from memlog.errors import MemlogError
from memlog.events import Forgotten, PromptSubmitted, RecordCorrected
from memlog.events.curation import Change
from memlog.exchange.sync import syncing
from tests.scripts import Script
from tests.sync.machines import on_server, sync_all
from tests.sync.postgres import PASSWORD, sql

SECRET = "zanzibar"


def prompt_of(machine):
    return machine.sql("SELECT key, session_id FROM user_prompts")[0]


def draw_on(machine, key, session):
    """Two notes, the second drawn from the first."""
    for _ in range(2):
        correction = RecordCorrected(inputs=(key,), changes=(Change(key, "text", f"On {SECRET}"),))
        key = machine.record(correction, session=session)


def traces(postgres, *machines):
    found = [path for machine in machines for path in machine.files_holding(SECRET)]
    return found + postgres.files_holding(SECRET)


def test_forget_and_restore_travel(laptop, desktop):
    laptop.work("Add a sitemap")
    sync_all(laptop, desktop)

    desktop.forget(project="blog")
    sync_all(desktop, laptop)
    assert laptop.prompts() == set()

    forgetting.restore(laptop.home)
    sync_all(laptop, desktop)
    assert desktop.prompts() == {"Add a sitemap"}


def test_what_is_forgotten_stays_at_home_until_it_is_restored(url, laptop, desktop):
    laptop.work(f"Fly to {SECRET}")
    laptop.forget(matching=SECRET)
    laptop.sync()
    assert SECRET not in on_server(url)

    forgetting.restore(laptop.home)
    sync_all(laptop, desktop)
    assert desktop.prompts() == {f"Fly to {SECRET}"}


def test_tombstones_about_other_projects_stay_at_home(url, laptop):
    laptop.work("Add a sitemap")
    laptop.work("Dear diary", "diary")
    laptop.sync()
    before = on_server(url)

    laptop.purge(project="diary")
    laptop.sync()

    assert on_server(url) == before


@pytest.mark.parametrize(
    "selection", [{"matching": SECRET}, {"project": "blog"}, {"since": 1}], ids=str
)
def test_a_purge_erases_everywhere_and_an_offline_home_cannot_undo_it(
    postgres, machine, laptop, desktop, selection
):
    laptop.work(f"Fly to {SECRET}")
    sync_all(laptop, desktop)
    assert postgres.files_holding(SECRET)
    draw_on(desktop, *prompt_of(desktop))

    laptop.share()  # a purge follows what has left, whatever may leave now
    laptop.purge(**selection)
    laptop.sync()
    assert traces(postgres, laptop) == []

    container = machine("container")
    sync_all(desktop, container, laptop)
    assert traces(postgres, laptop, desktop, container) == []
    assert laptop.rows() == desktop.rows() == container.rows()


def test_the_server_erases_copies_and_notes_that_the_purging_home_never_saw(
    postgres, laptop, desktop
):
    laptop.work(f"Fly to {SECRET}")
    sync_all(laptop, desktop)
    key, session = prompt_of(desktop)
    draw_on(desktop, key, session)
    desktop.record(PromptSubmitted(text=f"Fly to {SECRET}", via="hook"), session=session)
    desktop.sync()

    laptop.purge(matching=SECRET)
    laptop.sync()

    assert traces(postgres, laptop) == []


def test_a_purge_during_a_sync_keeps_the_text_off_the_server(postgres, laptop, desktop):
    laptop.work(f"Fly to {SECRET}")
    sync_all(laptop, desktop)
    draw_on(desktop, *prompt_of(desktop))
    laptop.purge(matching=SECRET)
    laptop.work("Add a feed")
    desktop.home.tables.unlink()  # the rebuild comes after its pull, and before its push

    syncing.sync(desktop.home, lambda step, _: step == "tables" and laptop.sync())

    assert traces(postgres, desktop) == []
    assert desktop.prompts() == {"Add a feed"}


def test_a_purge_from_before_the_first_sync_reaches_another_homes_copy(postgres, laptop, desktop):
    laptop.work(f"Fly to {SECRET}").store(desktop)
    desktop.share("*")
    laptop.purge(project="blog")

    sync_all(laptop, desktop, laptop, desktop)

    assert traces(postgres, laptop, desktop) == []


def test_a_backup_from_before_a_purge_is_purged_again(postgres, laptop, tmp_path):
    laptop.work(f"Fly to {SECRET}")
    laptop.sync()
    backups.back_up(laptop.home, tmp_path / "backup.db")
    laptop.purge(matching=SECRET)
    laptop.sync()

    database.delete(laptop.home.events)
    shutil.copy(tmp_path / "backup.db", laptop.home.events)
    laptop.sync()

    assert traces(postgres, laptop) == []


def test_a_new_home_gets_the_rest_of_a_turn_whose_reply_was_purged(laptop, desktop):
    script = Script(laptop.project).prompt("Plan a trip").reply("Looking.").reply(f"To {SECRET}")
    del script.payloads[2]  # no hook carries what the agent says in the middle of a turn
    script.fire(laptop)
    laptop.run("worker", "stop")
    ingest(laptop.home)
    script.store(laptop)
    laptop.sync()
    laptop.purge(matching=SECRET)

    sync_all(laptop, desktop)

    assert desktop.sql("SELECT content FROM replies") == [("Looking.",)]


@pytest.mark.parametrize("as_released", [False, True])
def test_a_forgotten_span_spares_the_work_that_its_user_was_not_shown(laptop, desktop, as_released):
    laptop.configure()
    laptop.work(f"Fly to {SECRET}")
    desktop.work("Add a cart", "shop")
    if as_released:
        laptop.record(Forgotten(between=(1, clock.now())))
    else:
        laptop.forget(since=1)
    purging.purge(laptop.home)
    laptop.work("Found later", "notes")

    for each in (laptop, desktop):
        each.share("*")
    sync_all(laptop, desktop, laptop)

    assert laptop.prompts() == desktop.prompts() == {"Add a cart", "Found later"}


def test_a_released_span_still_hides_what_had_come_from_elsewhere_by_then(laptop, desktop):
    desktop.work("Add a cart")
    sync_all(desktop, laptop)

    laptop.record(Forgotten(between=(1, clock.now())))

    assert laptop.prompts() == set()


def test_a_purge_says_so_while_the_server_still_has_the_bytes(postgres, url, laptop, desktop):
    laptop.work(f"Fly to {SECRET}")
    sync_all(laptop, desktop)
    sql(url, f"CREATE ROLE writer LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")
    sql(url, "GRANT pg_write_all_data TO writer")
    desktop.configure(SYNC_URL=url.replace("//dev:", "//writer:"))
    desktop.purge(matching=SECRET)

    with pytest.raises(MemlogError, match="still in the server's files"):
        desktop.sync()

    laptop.sync()
    desktop.sync()
    assert traces(postgres, laptop, desktop) == []


def test_the_rewrite_waits_for_a_transaction_that_would_keep_the_text(postgres, url, laptop):
    laptop.work(f"Fly to {SECRET}")
    laptop.sync()
    laptop.purge(matching=SECRET)
    with psycopg.connect(url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        reader.execute("SELECT 1")
        laptop.sync()

    laptop.sync()

    assert traces(postgres, laptop) == []
