import shutil
import sqlite3
from contextlib import closing

import pytest

from memlog.recall.context import preview
from memlog.recall.records import details
from memlog.recall.search import searching
from memlog.recall.search.query import Query
from tests.importers.stores import ClaudeMem, Store, move_in, sample
from tests.scripts import Script


@pytest.fixture
def source(box):
    return ClaudeMem(box.root / "theirs/claude-mem.db")


def found(box, text, **filters):
    return searching.search(box.home, Query(text=text, mode="keyword", **filters)).results


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("version", [7, 13])
def test_everything_arrives_with_its_time_even_from_the_wal(box, version):
    source = ClaudeMem(box.root / "theirs/any name", version)
    source.session("s1", completed_at="2026-02-01T00:00:00Z").prompt("Add a sitemap")
    source.observation("Sitemap lists posts", id=12, files_modified=["/home/me/blog/blog/map.py"])
    source.summary("Sitemap", completed="- Wrote it\n- Tested it", next_steps="Ping crawlers")

    move_in(box, source.path)

    assert {(hit.kind, hit.created_at[11:16]) for hit in found(box, "sitemap")} == {
        ("prompt", "09:02"),
        ("observation", "09:03"),
        ("summary", "09:04"),
    }
    assert box.sql("SELECT sdk_session_id, agent, project, completed_at FROM sdk_sessions") == [
        ("s1", "claude-code", "blog", "2026-01-05T09:04:00.000Z")
    ]
    assert box.sql("SELECT completed FROM session_summaries") == [('["Wrote it","Tested it"]',)]
    assert details.show(box.home, ["claude-mem:12"])[0].files_modified == ["blog/map.py"]
    assert "Ping crawlers" in preview.context(box.home, "blog")


@pytest.mark.parametrize("running", [True, False])
def test_nothing_is_written_to_the_source_or_beside_it(box, source, running):
    source.session("s1").prompt("Add a sitemap")
    if not running:
        source.db.close()
    before = contents(source.path.parent)

    assert move_in(box, source.path.parent).new == 3
    assert contents(source.path.parent) == before


def test_only_what_is_new_is_added_from_a_copy_or_another_database(box, source):
    source.session("s1").observation("First")
    move_in(box, source.path)
    assert move_in(box, source.path).new == 0

    source.observation("Second").db.close()
    other = ClaudeMem(box.root / "other.db").session("s2").observation("Same id and time")
    move_in(box, shutil.copyfile(source.path, box.root / "copy.db"), other.path)

    assert sorted(box.sql("SELECT title FROM observations")) == [
        ("First",),
        ("Same id and time",),
        ("Second",),
    ]


def test_every_summary_of_a_long_session_is_searchable(box, source):
    source.session("s1")
    for n in range(12):
        source.summary(f"asked{n}x", learned=f"lesson{n}x", next_steps=f"step{n}x", notes=f"n{n}x")

    move_in(box, source.path)

    words = [f"{word}{n}x" for word in ("asked", "lesson", "step", "n") for n in range(12)]
    assert [word for word in words if not found(box, word)] == []


@pytest.mark.parametrize("their_name", ["blog", "a-subfolder"])
def test_a_session_that_is_also_in_a_transcript_stays_one(box, source, their_name):
    script = Script(box.project, start="2026-01-05T09:02").prompt("Add a sitemap").store(box)
    source.session(script.id, their_name).prompt("Add a sitemap").observation("Sitemap added")

    move_in(box, source.path)

    assert box.sql("SELECT sdk_session_id, project FROM sdk_sessions") == [(script.id, "blog")]
    assert box.sql("SELECT content FROM user_prompts") == [("Add a sitemap",)]


def test_a_projects_name_and_its_worktrees_join_the_folder(box, source):
    source.session("s1").observation("Feed added")
    source.session("s2", "blog/blog-cache", platform_source="codex").observation("Feed cached")
    source.session("s3", "observer-sessions").observation("Feed noise")
    move_in(box, source.path)
    Script(box.project).prompt("Hello").store(box)

    hits = found(box, "feed", folder=str(box.project), types=("observation",))

    assert {hit.title: hit.agent for hit in hits} == {
        "Feed added": "claude-code",
        "Feed cached": "codex",
    }
    assert box.sql("SELECT name FROM projects") == [("blog",)]


def test_secrets_private_text_and_excluded_projects_stay_out(box, source):
    box.configure(EXCLUDED_PROJECTS="diary")
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    source.session("s1", user_prompt="Deploy <private>walrus</private> today")
    source.observation(None, text=f"{'x' * 180}={token} and more", facts=[token])
    source.summary("Deploy", learned="- Open\n<private>\n- walrus\n</private>")
    source.session("s2", "diary").prompt("walrus")

    move_in(box, source.path)

    assert box.sql("SELECT content FROM user_prompts") == [("Deploy  today",)]
    assert box.files_holding("walrus") == box.files_holding(token[:12]) == []


def test_odd_rows_arrive_and_a_bad_one_costs_only_itself(box, source):
    source.session("s1", "")
    source.observation("Leak", type="security_alert", files_read="a.py", project="shop")
    source.observation("Timeless", created_at="soon")
    source.observation(None, text=b"Old \xff", created_at=None, created_at_epoch=1767603600000)
    source.observation("Orphan", memory_session_id="gone", facts="null", project="wiki")
    source.summary(None, learned=["One", "Two"], next_steps="None.")

    tally = move_in(box, source.path)

    assert tally.errors == ["row 2 of claude-mem's observations: its created_at is not a time"]
    assert box.sql("SELECT title, project, type, concepts, files_read FROM observations") == [
        ("Leak", "shop", "discovery", '["security_alert"]', '["a.py"]'),
        ("Old \ufffd", "shop", "feature", "[]", "[]"),
        ("Orphan", "wiki", "feature", "[]", "[]"),
    ]
    assert box.sql("SELECT learned, next_steps FROM session_summaries WHERE session_id = 's1'") == [
        ('["One","Two"]', "[]")
    ]


def test_a_foreign_or_damaged_database_is_named(box, source):
    foreign = Store(box.root / "shop.db", {"orders": "total"})
    source.session("s1").db.close()
    source.path.write_bytes(source.path.read_bytes()[:200])

    tally = move_in(box, foreign.path, source.path)

    assert (tally.files, tally.new) == (0, 0)
    assert "shop.db: not a transcript" in tally.errors[0]
    assert "claude-mem.db: database disk image is malformed" in tally.errors[1]


@pytest.mark.parametrize("name", ["claude-mem-13.db", "claude-mem-7.db"])
def test_all_of_a_sample_is_found_again(box, name):
    path = sample(name, box.root)

    assert move_in(box, path).unreadable == move_in(box, path).new == 0

    with closing(sqlite3.connect(path)) as db:
        for table in ("sdk_sessions", "user_prompts", "observations"):
            count = f"SELECT count(*) FROM {table}"
            assert box.sql(count) == db.execute(count).fetchall()
        for id_, title, time in db.execute("SELECT id, title, created_at FROM observations"):
            (record,) = details.show(box.home, [f"claude-mem:{id_}"])
            assert (record.title, record.created_at) == (title or record.title, time)
            assert record.id in [hit.id for hit in found(box, record.title)]
        for (request,) in db.execute("SELECT request FROM session_summaries"):
            (hit,) = found(box, request, types=("summary",), limit=1)
            assert request in details.show(box.home, [hit.id])[0].wording
