import pytest

from memlog.curation import organising, pausing
from memlog.errors import MemlogError
from memlog.events import (
    ContextCompacted,
    MemoryRecalled,
    Place,
    PromptSubmitted,
    RecordCorrected,
    Relocated,
)
from memlog.events.curation import Change
from memlog.places import observe
from tests.sync.machines import on_server, sync_all


def test_only_named_projects_leave_and_naming_one_sends_its_past(url, laptop, desktop):
    laptop.work("Add a sitemap")
    diary = laptop.work("Dear diary", "diary")
    laptop.remember("pen", Place(path=diary.folder))

    sync_all(laptop, desktop)
    assert desktop.prompts() == {"Add a sitemap"}
    assert "diary" not in on_server(url).lower()

    laptop.share("blog", diary.folder)
    sync_all(laptop, desktop)
    assert desktop.rows() == laptop.rows()


def test_a_home_that_names_no_project_only_receives(laptop, desktop):
    laptop.work("Add a sitemap")
    desktop.work("Add a feed")
    desktop.share()

    assert sync_all(laptop, desktop)[1].sent == 0
    assert desktop.prompts() == {"Add a sitemap", "Add a feed"}


def test_a_project_that_joins_a_synced_one_brings_its_past(laptop, desktop):
    laptop.work("Sketch the theme", "drafts")
    laptop.work("Add a sitemap")
    laptop.sync()

    organising.merge_projects(laptop.home, "drafts", "blog")
    sync_all(laptop, desktop)

    assert desktop.prompts() == {"Sketch the theme", "Add a sitemap"}
    assert desktop.rows() == laptop.rows()


@pytest.mark.parametrize("name", ["*", "@global"])
def test_global_memories_leave_only_when_named(laptop, desktop, name):
    laptop.work("Add a sitemap")
    laptop.record(MemoryRecalled(keys=(laptop.remember("editor"),)))
    sync_all(laptop, desktop)
    assert desktop.sql("SELECT key FROM memories") == []

    laptop.share(name)
    sync_all(laptop, desktop)

    assert desktop.sql("SELECT key, access_count FROM memories") == [("editor", 1)]


def test_pauses_and_excluded_projects_stay_at_home(url, laptop):
    laptop.work("Dear diary", "diary")
    pausing.set_paused(laptop.home, True)
    pausing.set_paused(laptop.home, False)
    laptop.share("*", EXCLUDED_PROJECTS=["diary"])

    laptop.sync()

    assert on_server(url) == ""


def test_a_project_that_is_no_longer_excluded_is_taken_in(laptop, desktop):
    laptop.work("Add a sitemap")
    desktop.share(EXCLUDED_PROJECTS=["blog"])
    assert sync_all(laptop, desktop)[1].received == 0

    desktop.share()
    desktop.sync()

    assert desktop.prompts() == {"Add a sitemap"}


def test_a_namesake_from_another_machine_does_not_stop_ours(laptop, desktop):
    for each in (laptop, desktop):
        each.share("notes")
        each.work(f"Notes of the {each.root.name}", "notes")

    sync_all(laptop, desktop, laptop)

    assert laptop.prompts() == {"Notes of the laptop", "Notes of the desktop"}


def test_an_unclear_name_sends_nothing_of_its_own_and_stops_no_other(url, laptop):
    laptop.share("blog", "notes", "blgo")
    for folder in ("blog", "work/notes", "home/notes"):
        laptop.work("Tidy up", folder)

    for _ in range(2):
        with pytest.raises(MemlogError, match="Several projects are called notes"):
            laptop.sync()
    assert "Tidy up" in on_server(url)
    assert "/notes" not in on_server(url)

    laptop.share("blog", "blgo")
    assert [outcome.unknown for outcome in sync_all(laptop, laptop)] == [("blgo",)] * 2


@pytest.mark.parametrize("in_hindsight", [False, True])
def test_a_session_that_moved_is_shared_exported_and_forgotten_by_project(
    url, laptop, desktop, in_hindsight
):
    laptop.work("Add a sitemap")
    diary, blog = laptop.work("Dear diary", "diary"), observe(str(laptop.project))
    footer = laptop.record(
        PromptSubmitted(text="Add a footer", via="hook"),
        session=diary.id,
        place=Place(path=diary.folder) if in_hindsight else blog,
    )
    if in_hindsight:
        laptop.record(Relocated(keys=(footer,)), session=diary.id, place=blog)
    [(secret,)] = laptop.sql("SELECT key FROM user_prompts WHERE content = 'Dear diary'")
    laptop.record(
        RecordCorrected(inputs=(footer,), changes=(Change(footer, "text", "Add a big footer"),)),
        session=diary.id,
    )
    both = ContextCompacted(inputs=(footer, secret), text="Dear diary, a footer", via="hook")
    laptop.record(both, session=diary.id, place=blog)

    sync_all(laptop, desktop)
    assert desktop.prompts() == {"Add a sitemap", "Add a big footer"}
    for given in (on_server(url), laptop.run("export", "--project", "blog").stdout):
        assert ("big footer" in given, "Dear diary" in given) == (True, False)

    laptop.purge(project="blog")
    assert (laptop.prompts(), laptop.files_holding("footer")) == ({"Dear diary"}, [])
