import re
import shutil
from unittest.mock import patch

import pytest

from memlog.curation import purging
from memlog.exchange.importers import claude_memory
from tests.record.doing import forget, imported
from tests.scripts import Script

TOPIC = """---
name: Testing
description: >-
  Integration tests need
  a real database
type: feedback
---

Mocks once hid a broken migration.
"""
INDEX = "# Memory\n\n- [Testing](testing.md) — never mock Postgres\n"


@pytest.fixture
def folder(box):
    folder = box.config / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(box.project)) / "memory"
    folder.mkdir(parents=True)
    (folder / "testing.md").write_text(TOPIC)
    (folder / "MEMORY.md").write_text(INDEX)
    return folder


def memories(box):
    imported(box, box.config / "projects")
    return box.sql("SELECT key, value FROM memories ORDER BY key")


@pytest.mark.parametrize("saved", [TOPIC, "\ufeff\n" + TOPIC.replace("\n", "\r\n")])
def test_each_topic_is_a_memory_of_its_project(box, folder, saved):
    (folder / "testing.md").write_bytes(saved.encode())
    files = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}
    value = "Integration tests need a real database\n\nMocks once hid a broken migration."

    assert memories(box) == [("testing.md", f"{value}\n\nnever mock Postgres")]
    assert box.sql("SELECT project, author, agent, tags FROM memories") == [
        ("blog", "agent", "claude-code", '["feedback"]')
    ]
    assert files == {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.iterdir()}


def test_it_is_told_to_the_other_agents_and_not_to_claude_code(box, folder):
    memories(box)
    start = {"session_id": "s", "cwd": str(box.project), "hook_event_name": "SessionStart"}

    with box.no_worker():
        to_codex, to_claude = (str(box.hook(start, agent=a)) for a in ("codex", "claude-code"))

    assert "need a real database" in to_codex
    assert "database" not in to_claude


def test_the_file_counts_again_after_an_old_copy_of_it_was_imported(box, folder):
    shutil.copytree(box.config / "projects", box.root / "backup")
    (folder / "testing.md").write_text("Use testcontainers.")
    current = memories(box)

    imported(box, box.root / "backup")

    assert memories(box) == current


def test_later_edits_are_followed_and_nothing_doubles(box, folder):
    memories(box)
    ids = box.sql("SELECT id FROM memories")
    (folder / "testing.md").touch()
    assert imported(box, folder).new == 0

    (folder / "testing.md").write_text("Use testcontainers.")
    (folder / "MEMORY.md").write_text("# Build\n- Run `just build`")
    assert memories(box) == [
        ("MEMORY.md", "# Build\n- Run `just build`"),
        ("testing.md", "Use testcontainers."),
    ]
    assert box.sql("SELECT id FROM memories WHERE key = 'testing.md'") == ids

    (folder / "testing.md").unlink()
    assert [key for key, _ in memories(box)] == ["MEMORY.md"]


def test_what_is_forgotten_or_excluded_stays_out(box, folder):
    memories(box)
    forget(box, matching="broken migration")
    purging.purge(box.home)
    assert memories(box) == []

    box.configure(EXCLUDED_PROJECTS="blog")
    (folder / "deploying.md").write_text("Ask first.")
    assert memories(box) == []


def test_a_transcript_tells_a_project_that_is_not_on_this_machine(box):
    folder = box.config / "projects/-home-dev-my-shop/memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("Prices are in cents.")
    assert "tells its project" in imported(box, folder).errors[0]

    Script("/home/dev/my-shop/api").prompt("Go").write(folder.parent)

    assert memories(box) == [("MEMORY.md", "Prices are in cents.")]
    assert box.sql("SELECT project FROM memories") == [("my-shop",)]


def test_a_private_line_of_the_index_does_not_go_with_its_file(box, folder):
    (folder / "MEMORY.md").write_text("<private>\n- [Testing](testing.md) — lilac\n</private>\n")

    assert [key for key, _ in memories(box)] == ["testing.md"]
    assert box.files_holding("lilac") == []


def test_an_edit_to_a_files_line_in_the_index_is_followed(box, folder):
    memories(box)

    (folder / "MEMORY.md").write_text(INDEX.replace("Postgres", "SQLite"))

    assert memories(box)[0][1].endswith("never mock SQLite")
    assert imported(box, folder).new == 0


def test_no_edit_brings_a_purged_file_back(box, folder):
    memories(box)
    forget(box, matching="broken migration")
    purging.purge(box.home)

    (folder / "MEMORY.md").write_text(INDEX.replace("Postgres", "SQLite"))
    (folder / "testing.md").touch()
    assert memories(box) == []

    (folder / "draft").write_text((folder / "testing.md").read_text() + "More.")
    (folder / "draft").replace(folder / "testing.md")
    (folder / "other.md").write_text("Ask first.")
    assert memories(box) == [("other.md", "Ask first.")]


def test_a_file_that_format_2_stored_without_an_id_stays_purged_alone(box, folder):
    with patch.object(claude_memory, "id_of", lambda *_: ""):
        memories(box)
    forget(box, matching="broken migration")
    purging.purge(box.home)

    (folder / "testing.md").rename(folder / "other.md")  # as when its inode is used again
    (folder / "other.md").write_text("Ask first.")
    (folder / "testing.md").write_text(TOPIC + "More.")

    assert memories(box) == [("other.md", "Ask first.")]
