import subprocess
import sys

from memlog import database, processes
from memlog.projections.vectors import ledger
from tests.faults.storm import weather
from tests.sandbox import MY_BLOG, eventually
from tests.scripts import Script


def test_every_call_handed_over_is_stored_once_whatever_is_killed(box):
    handed_over, killed = weather(box, calls=640, kills=16)

    assert handed_over >= 640 - 16
    assert killed.total() >= 8


def test_a_rebuild_that_is_killed_leaves_the_old_projection_whole(box):
    script = Script(box.project).prompt("Tidy up")
    for number in range(3000):
        script.edit(f"module_{number}.py")
    script.store(box)
    before = box.sql("SELECT * FROM observations")
    drafts = {
        "tables": lambda: (box.home.path / ".memlog.db.draft").exists(),
        "keyword": lambda: len(list(box.home.tantivy.iterdir())) > 2,
    }

    for name, has_begun in drafts.items():
        with subprocess.Popen(
            [sys.executable, "-m", "memlog", "replay", name], env=box.env
        ) as replay:
            eventually(lambda: has_begun() or replay.poll() is not None)  # noqa: B023
            replay.kill()

        assert box.sql("SELECT * FROM observations") == before
        assert box.json("search", "module_77.py", "--mode", "keyword")["results"]


def test_a_killed_vector_process_is_rebuilt_from_cached_embeddings(box):
    box.use_model()
    box.run("import", MY_BLOG / "transcripts")
    box.run("catch-up")
    held, cache = ledger.progress(box.home), box.home.embeddings.read_bytes()
    (process,) = box.processes()
    process.kill()
    eventually(lambda: not processes.is_running(box.home, "vectors"))

    box.run("catch-up")

    assert ledger.progress(box.home) == held
    assert box.home.embeddings.read_bytes() == cache
    assert "did not close it" in (box.home.logs / "vectors.log").read_text()


def test_a_vector_process_that_keeps_dying_is_left_alone_and_keyword_search_goes_on(box):
    model = box.root / "model"
    (model / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model.onnx"):
        (model / name).write_text("noise")
    box.env["MEMLOG_EMBEDDING_MODEL"] = str(model)
    Script(box.project).prompt("Add a sitemap").store(box)
    box.start_worker()

    answers = [box.http("/api/search?q=sitemap")[1] for _ in range(12)]

    assert all(answer["results"] and answer["degraded"] for answer in answers)
    assert (box.home.run / "vectors.attempts").stat().st_size < 6
    assert "EMBEDDING_MODEL" in box.run("catch-up", check=False).stderr


def test_the_vector_process_leaves_when_idle_and_a_follower_keeps_its_projection_current(box):
    box.use_model()
    box.configure(VECTOR_IDLE_SECONDS=0.5)
    box.run("import", Script(box.project).prompt("Add a sitemap").write(box.root))
    box.run("catch-up")
    eventually(lambda: not box.processes())

    with subprocess.Popen(
        [sys.executable, "-m", "memlog", "follow", "keyword"], env=box.env
    ) as follower:
        box.run("memory", "remember", "colour", "teal")
        eventually(lambda: box.json("status")["projections"]["keyword"]["lag"] == 0)
        follower.terminate()


def test_the_summaries_are_followed_with_the_tables(box):
    box.run("remember", "colour", "teal")
    database.delete(box.home.tables)
    command = [sys.executable, "-m", "memlog", "follow", "summaries"]

    with subprocess.Popen(command, env=box.env) as follower:
        eventually(
            lambda: follower.poll() or box.json("status")["projections"]["tables"]["position"]
        )
        assert follower.poll() is None
        follower.terminate()
