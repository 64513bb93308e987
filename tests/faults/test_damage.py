import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from memlog import loopback, processes
from memlog.capture.ingest import ingest
from memlog.projections import updating
from tests.sandbox import MY_BLOG, eventually
from tests.scripts import Script


def files_in(path):
    return [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]


def delete(path):
    path.unlink() if path.is_file() else shutil.rmtree(path)


def truncate(path):
    for file in files_in(path):
        os.truncate(file, file.stat().st_size // 2)


def fill_with_noise(path, keep=0):
    for file in files_in(path):
        with file.open("r+b") as opened:
            opened.seek(keep)
            opened.write(random.Random(1).randbytes(max(file.stat().st_size - keep, 0)))


def spoil_the_data(path):
    """Leaves headers, pointers and stamps, so that the damage shows only on reading."""
    for file in files_in(path):
        if file.suffix in (".db", ".sqlite3", ".idx", ".term", ".bin") and file.name != "ledger.db":
            fill_with_noise(file, keep=file.stat().st_size // 2 if file.name == "memlog.db" else 0)


HARMS = (delete, truncate, fill_with_noise, spoil_the_data)


def found(box, mode):
    answer = box.json("search", "foreign key constraint", "--project", "my-blog", "--mode", mode)
    return [hit["id"] for hit in answer["results"]]


@pytest.mark.parametrize("with_worker", [False, True], ids=["alone", "with-worker"])
@pytest.mark.parametrize(
    ("part", "mode"), [("memlog.db", "keyword"), ("tantivy", "keyword"), ("chroma", "semantic")]
)
def test_a_harmed_projection_is_rebuilt_unasked(box, part, mode, with_worker):
    if mode == "semantic":
        box.use_model()
    box.run("import", MY_BLOG / "transcripts")
    box.run("catch-up", check=mode == "semantic")
    before = found(box, mode)
    assert before
    if with_worker:
        box.start_worker()

    for harm in HARMS:
        if not with_worker:
            box.run("worker", "stop")
        harm(box.home.path / part)
        if (
            mode == "semantic" and with_worker
        ):  # its process may answer from memory until it next looks
            box.run("catch-up")

        assert set(found(box, mode)) == set(before), harm.__name__


@pytest.mark.parametrize(
    "harm", [delete, truncate, fill_with_noise, lambda path: path.write_bytes(b"")]
)
def test_a_damaged_log_is_left_as_it_is_while_the_spool_collects(box, harm):
    Script(box.project).prompt("Old work").reply("Next steps:\n1. Finish the archive").store(box)
    box.run("backup", box.root / "backup.db")
    harm(box.home.events)
    wreck = box.home.events.read_bytes() if harm is not delete else None

    answers = Script(box.project).prompt("New work").fire(box)
    doctor = box.run("doctor", "--fix", check=False)

    assert "capture is failing" in answers[0]["systemMessage"]
    assert "Finish the archive" in answers[0]["hookSpecificOutput"]["additionalContext"]
    assert (doctor.returncode, "memlog salvage" in doctor.stdout) == (1, True)
    assert box.run("backup", box.root / "backup.db", check=False).returncode == 1
    assert box.json("status")["spooled"] == 2
    assert (box.home.events.read_bytes() if box.home.events.exists() else None) == wreck

    box.run("salvage", "--backup", box.root / "backup.db", "--yes")
    ingest(box.home)
    updating.update(box.home)

    assert box.sql("SELECT content FROM user_prompts ORDER BY at") == [("Old work",), ("New work",)]


@pytest.mark.parametrize("column", ["facts", "title", "at"])
def test_a_value_of_the_wrong_type_has_the_tables_rebuilt(box, column):
    Script(box.project).prompt("Go").bash("make zebra", "built").store(box)
    updating.update(box.home)
    with closing(sqlite3.connect(box.home.tables)) as db, db:
        db.execute(f"UPDATE observations SET {column} = x'05'")

    assert "make zebra" in box.run("show", 3).stdout


def test_salvage_keeps_what_lies_on_both_sides_of_a_bad_page(box):
    script = Script(box.project)
    for number in range(400):
        script.prompt(f"Prompt {number} " + "filler " * 40)
    script.store(box)
    ids = set(box.sql("SELECT id, content FROM user_prompts"))
    data = bytearray(box.home.events.read_bytes())
    page = data.index(b"Prompt 200 ") // 4096 * 4096
    data[page : page + 4096] = bytes(4096)
    box.home.events.write_bytes(data)

    box.run("salvage", "--yes")

    saved = set(box.sql("SELECT id, content FROM user_prompts"))
    assert saved < ids
    assert len(saved) > 380
    assert next(box.home.path.glob("damaged-*/events.db")).read_bytes() == data


def test_an_older_backup_under_newer_projections_is_noticed(box):
    Script(box.project).prompt("Before the backup").store(box)
    box.start_worker()
    box.run("backup", box.root / "backup.db")
    Script(box.project).prompt("Lost zeppelin").store(box)
    box.run("worker", "stop")
    shutil.copy(box.root / "backup.db", box.home.events)

    # The log grows back past the projections' position before they get to see it.
    box.run("import", Script(box.project).prompt("After").prompt("And after").write(box.root))

    assert box.sql("SELECT content FROM user_prompts ORDER BY at") == [
        ("Before the backup",),
        ("After",),
        ("And after",),
    ]
    assert box.json("search", "zeppelin", "--mode", "keyword")["results"] == []
    box.run("replay", "--check", "tables", "keyword")


def test_check_finds_a_changed_row_and_changes_nothing(box):
    Script(box.project).prompt("Add tags").edit("tags.py").store(box)
    with closing(sqlite3.connect(box.home.tables)) as db, db:
        db.execute("UPDATE observations SET title = 'Tampered'")

    checked = box.run("replay", "--check", "tables", check=False)

    assert (checked.returncode, "observations: 1 entry different" in checked.stdout) == (1, True)
    assert box.sql("SELECT title FROM observations") == [("Tampered",)]
    box.run("replay", "tables")
    box.run("replay", "--check", "tables")


def test_an_empty_memlog_db_made_by_a_curious_user_harms_nothing(box):
    box.home.create().tables.touch()

    Script(box.project).prompt("Hello").store(box)

    assert box.sql("SELECT content FROM user_prompts") == [("Hello",)]


def test_the_worker_leaves_when_its_home_is_deleted(box):
    box.start_worker()
    worker = processes.find(box.home, "worker")
    eventually(lambda: not processes.is_running(box.home, "vectors") and box.home.tantivy.exists())

    shutil.rmtree(box.home.run)
    loopback.ring(worker.port)

    eventually(lambda: not box.processes())
