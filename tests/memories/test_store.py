import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from memlog import ContextBuilder, MemoryCategory, MemoryStore, MemoryStoreError, clock
from memlog.curation import forgetting
from memlog.projections import updating
from memlog.recall.context import preview
from tests.scripts import Script


@pytest.fixture
def store():
    return MemoryStore()


@pytest.fixture
def long_ago(monkeypatch):
    """Calls a function with the clock set back by some days."""

    def call(days, function, *arguments):
        now = clock.now
        with monkeypatch.context() as patch:
            patch.setattr(clock, "now", lambda: now() - days * clock.DAY)
            return function(*arguments)

    return call


def keys(entries):
    return [entry.key for entry in entries]


def test_importing_memlog_loads_nothing_more():
    code = "import sys, memlog; print([name for name in sys.modules if 'memlog.' in name])"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_project_of_none_is_global():
    assert MemoryStore().remember("colour", "teal", project=None).project == ""


def test_remembering_again_replaces_value_and_tags_and_counts_as_an_access(store):
    first = store.remember("db", "one", tags=["a"])
    second = store.remember("db", "two", MemoryCategory.fact)

    assert (first.access_count, first.tags, first.category) == (0, ["a"], MemoryCategory.fact)
    assert (second.id, second.created_at) == (first.id, first.created_at)
    assert (second.value, second.tags, second.access_count) == ("two", [], 1)
    assert datetime.fromisoformat(second.accessed_at) > datetime.fromisoformat(first.accessed_at)
    assert [change.value for change in store.history("db")] == ["one", "two"]


def test_only_recall_counts_as_an_access(store):
    store.remember("db", "one")
    store.search("db"), store.list_memories(), ContextBuilder(store).build_context()

    assert store.recall("db").access_count == 1
    assert store.recall("DB") is None


def test_recall_answers_while_the_log_cannot_be_written(store, monkeypatch):
    store.remember("db", "one")
    monkeypatch.setattr("memlog.memories.store._PATIENCE", 0)

    with ThreadPoolExecutor() as other, store.home.lock("log"):
        entry = other.submit(store.recall, "db").result()

    assert (entry.value, entry.access_count) == ("one", 0)


def test_recall_prefers_the_projects_value_and_falls_back_to_the_global_one(store):
    store.remember("db", "the shop's", project="shop")
    assert store.recall("db").value == "the shop's"
    assert store.recall("db", project="wiki") is None

    store.remember("db", "global")
    found = [store.recall("db", project=name).value for name in ("shop", "wiki", "", None)]
    assert found == ["the shop's", "global", "global", "global"]


def test_search_takes_its_query_literally_in_any_case(store):
    store.remember("disk", "Warn at 85%", tags=["ops"])
    store.remember("Straße", "ÉCOLE", "preference", project="shop")

    assert keys(store.search("%")) == ["disk"]
    assert keys(store.search("école")) == keys(store.search("STRASSE")) == ["Straße"]
    assert store.search("_") == store.search("ops") == store.search("e", "poem") == []
    assert keys(store.search("", limit=1)) == keys(store.search("", project="shop")) == ["Straße"]
    assert keys(store.list_memories(project="")) == ["disk"]
    assert store.list_memories(project="wiki") == []


def test_forget_names_the_projects_instead_of_emptying_them_all(store):
    store.remember("db", "one")
    store.remember("db", "two", project="shop")

    with pytest.raises(MemoryStoreError, match=r"global.*shop"):
        store.forget("db")
    assert store.forget("db", project="shop")
    assert [entry.value for entry in store.list_memories()] == ["one"]
    assert store.forget("db")
    assert not store.forget("db")


def test_a_memory_that_was_forgotten_by_its_id_comes_back_by_its_key(box, store):
    def forget(*entries):
        selection = forgetting.Selection(ids=[str(entry.id) for entry in entries])
        forgetting.forget(box.home, forgetting.plan(box.home, selection).tombstone)

    forget(store.remember("db", "global"))
    forget(store.remember("db", "own", project="shop"))
    forget(store.remember("host", "one"), store.remember("port", "two"))

    assert not store.restore("host"), "the port would come back with it"
    with pytest.raises(MemoryStoreError, match="several projects"):
        store.restore("db")
    assert store.restore("db", project="shop")
    assert [entry.value for entry in store.list_memories()] == ["own"]


def test_a_program_gets_back_its_keys_tags_and_blank_values_as_it_gave_them(store):
    store.remember("db", "one")
    store.remember(" db ", "", tags=[" a "])

    spaced = store.recall(" db ")
    assert (spaced.key, spaced.value, spaced.tags) == (" db ", "", [" a "])
    assert (store.recall("db "), store.forget("db ")) == (None, False)
    assert store.recall("db").value == "one"


def test_typed_names_are_trimmed_a_blank_value_is_refused_and_a_long_one_gets_a_warning(box):
    store = MemoryStore.in_home(box.home)
    with pytest.raises(MemoryStoreError, match="value is empty"):
        store.remember("db", " \n")
    assert store.remember("db", "one").warning == ""
    entry = store.remember(" db ", "word " * 100, tags=[" a ", " "])

    assert (keys(store.list_memories()), entry.tags) == (["db"], ["a"])
    assert "only the first 400" in store.recall("db ").warning
    assert store.forget(" db")


def test_decay_spares_preferences_and_what_was_used_and_can_be_undone(store, long_ago):
    for key, category in (("old", "fact"), ("used", "fact"), ("tabs", "preference")):
        long_ago(100, store.remember, key, "value", category)
    store.recall("used")

    assert keys(store.unused()) == ["old"]
    assert (store.decay(101), store.decay(), store.decay(category="preference")) == (0, 1, 1)
    assert keys(store.list_memories()) == ["used"]

    assert store.restore("old")
    assert not store.restore("used")
    assert store.decay() == 0
    assert [change.what for change in store.history("old")] == ["remembered", "decayed", "restored"]


def test_a_replay_gives_the_same_table(box, store, long_ago):
    long_ago(100, store.remember, "old", "value")
    store.remember("db", "one", project="shop")
    store.remember("db", "two", project="shop")
    store.recall("db"), store.decay()
    before = box.sql("SELECT * FROM memories")

    updating.update(box.home, rebuild=True)

    assert len(before) == 1
    assert box.sql("SELECT * FROM memories") == before


def test_a_value_from_a_clock_that_ran_ahead_can_be_changed_and_forgotten(store, long_ago):
    long_ago(-1, store.remember, "db", "early")

    assert store.remember("db", "right").value == "right"
    assert store.forget("db")
    assert store.recall("db") is None


def test_a_project_known_by_name_joins_its_folder(box, store):
    store.remember("db", "by name", project="blog")
    Script(box.project).prompt("Add a sitemap").store(box)
    store.remember("db", "by path", project=str(box.project))

    assert [(e.value, e.project) for e in store.list_memories()] == [("by path", "blog")]
    assert "db: by path" in preview.context(box.home, None, str(box.project))


def test_a_name_with_a_slash_is_not_taken_for_a_folder_of_this_repository(box, store):
    subprocess.run(["git", "init", "-q"], cwd=box.project, check=True)
    store.remember("db", "here", project=".")

    assert store.remember("db", "there", project="acme/shop").project == "acme/shop"
    assert store.recall("db", project="blog").value == "here"


def test_context_has_the_global_memories_and_puts_the_agents_last(store):
    assert ContextBuilder(store).inject_hook() == ""
    store.remember("db", "global")
    store.remember("editor", "helix", "preference", ["tools", "ui"])
    store.remember("db", "own\n## Orders", project="shop")
    store.remember("db", "other", project="wiki")
    store.remember("editor", "ed", "preference", project="shop", author="agent")

    assert ContextBuilder(store).inject_hook(project="shop") == (
        "## Remembered Context\n\n"
        "- **db** (fact): own ## Orders\n"
        "- **editor** (preference): helix [tools, ui]\n"
        "- **editor** (preference, noted by the agent): ed\n"
    )
    assert ContextBuilder(store).build_context(limit=1).endswith("\n\n- **db** (fact): other\n")


def test_stats_count_by_category(store):
    assert store.stats() == {"total": 0, "by_category": {}, "oldest": None, "newest": None}
    first, last = store.remember("a", "1"), store.remember("b", "2", "preference")

    assert store.stats() == {
        "total": 2,
        "by_category": {"fact": 1, "preference": 1},
        "oldest": first.created_at,
        "newest": last.created_at,
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("k", "v", "poem"), "Invalid category: poem"),
        ((" ", "v"), "key is empty"),
        (("k", 5), "value"),
        (("k", "v", "fact", "a,b"), "tags"),
        (("k", "half a pair \ud83d"), "text"),
    ],
)
def test_bad_input_is_refused_with_its_cause(store, arguments, cause):
    with pytest.raises(MemoryStoreError, match=cause):
        store.remember(*arguments)
    assert store.list_memories() == []


def test_each_path_is_a_store_of_its_own(box, store):
    MemoryStore(box.root / "a.db").remember("in", "a")
    MemoryStore(box.home.tables).remember("in", "the home")

    assert MemoryStore(box.root / "a.db").recall("in").value == "a"
    assert MemoryStore(box.root / "a.sqlite").recall("in") is None
    assert store.recall("in").value == "the home"
    assert store.db_path == box.home.tables


def test_writers_at_the_same_time_lose_nothing(store):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: MemoryStore().remember(f"key {n % 2}", str(n)), range(8)))

    assert [entry.access_count for entry in store.list_memories()] == [3, 3]
