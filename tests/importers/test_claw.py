import pytest

from memlog import MemoryStore, MemoryStoreError
from tests.importers.stores import Claw, move_in, sample


@pytest.fixture
def source(box):
    return Claw(box.root / "theirs/memory.db")


def test_a_memory_keeps_its_times_tags_and_count(box, source):
    used = "2026-02-01T10:00:00.500000+00:00"
    source.memory("db", "one", tags=["é"], project="shop", accessed_at=used, access_count=3)
    source.memory("odd", "two", category="poem")

    assert (move_in(box, source.path).new, move_in(box, source.path).new) == (2, 0)

    db, odd = MemoryStore().list_memories()
    assert (db.tags, db.project, db.access_count, db.accessed_at) == (["é"], "shop", 3, used)
    assert db.created_at == "2026-01-05T09:00:00.123000+00:00"
    assert (odd.category, odd.tags, odd.project, odd.access_count) == ("fact", ["poem"], "", 0)


def test_a_later_import_brings_claws_edits_and_undoes_none_of_ours(box, source):
    source.memory("theirs", "old").memory("ours", "old").memory("gone", "old")
    move_in(box, source.path)
    MemoryStore().remember("ours", "new"), MemoryStore().forget("gone")
    source.db.execute("UPDATE memories SET accessed_at = '2026-01-06', access_count = 1")
    source.db.execute("UPDATE memories SET value = 'new' WHERE key = 'theirs'")

    assert (move_in(box, source.path).new, move_in(box, source.path).new) == (1, 0)
    assert {e.key: e.value for e in MemoryStore().list_memories()} == {
        "theirs": "new",
        "ours": "new",
    }


def test_two_databases_with_the_same_ids_both_arrive(box, source):
    other = Claw(box.root / "other.db").memory("b", "2", at="2026-01-07T09:00:00+00:00")

    move_in(box, source.memory("a", "1").path, other.path)

    assert MemoryStore().stats()["total"] == 2


def test_a_store_opened_on_claws_database_reads_it_and_never_writes_it(source):
    source.memory("db", "old").db.close()
    before = source.path.read_bytes()

    assert MemoryStore(source.path).recall("db").value == "old"
    MemoryStore(source.path).remember("db", "new")

    assert MemoryStore(source.path).recall("db").value == "new"
    assert source.path.read_bytes() == before
    assert MemoryStore().recall("db") is None


def test_a_store_refuses_a_file_that_is_something_else(box):
    (path := box.root / "memlog.db").write_text("My notes")

    with pytest.raises(MemoryStoreError, match="not a database"):
        MemoryStore(path)
    assert path.read_text() == "My notes"


def test_the_sample_arrives_whole(box):
    path = sample("claw-memory.db", box.root)

    assert (move_in(box, path).new, move_in(box, path).new) == (12, 0)
    assert MemoryStore().stats()["by_category"] == {
        "fact": 6,
        "preference": 3,
        "project_context": 2,
        "conversation_summary": 1,
    }
