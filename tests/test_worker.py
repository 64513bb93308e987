import select
import shutil
import socket
import stat
from concurrent.futures import ThreadPoolExecutor

import psutil

from memlog import loopback, processes
from tests.sandbox import eventually
from tests.scripts import Script


def workers(box):
    return box.processes("memlog.server.worker")


def test_hooks_start_one_worker_which_serves_what_they_captured(box):
    script = Script(box.project).prompt("Add a sitemap").edit("sitemap.py").reply("Added it.")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(box.hook, script.payloads[1:]))
    eventually(lambda: processes.find(box.home, "worker"))

    assert box.http("/api/health") == (200, {"status": "ok"})
    eventually(lambda: box.http("/api/search?q=sitemap&mode=keyword&type=prompt")[1]["results"])
    assert "Add a sitemap" in box.http("/api/context?project=blog")[1]
    eventually(lambda: len(workers(box)) == 1)
    assert "serves port" in (box.home.logs / "worker.log").read_text()
    assert stat.S_IMODE(box.home.path.stat().st_mode) == 0o700

    box.run("worker", "stop")
    eventually(lambda: not box.processes())
    assert box.json("status")["worker"] is None


def test_a_worker_builds_each_missing_projection_once_and_logs_no_trouble(box):
    box.start_worker()
    log = box.home.logs / "worker.log"
    eventually(lambda: "Building keyword" in log.read_text())
    box.run("worker", "stop")

    lines = log.read_text().splitlines()
    assert [line.split()[2] for line in lines] == ["INFO"] * len(lines)
    assert sum("Building tables" in line for line in lines) == 1


def test_the_worker_is_detached_and_drops_the_clients_variables(box):
    client = {"ANTHROPIC_API_KEY": "dummy", "CLAUDECODE": "1", "AWS_SECRET_ACCESS_KEY": "dummy"}
    client |= dict.fromkeys(("HOMEBREW_GITHUB_API_TOKEN", "LANGSMITH_API_KEY"), "dummy")
    gateway = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}
    box.hook(Script(box.project).prompt("Hello").payloads[1], env=client | gateway)

    worker = psutil.Process(eventually(lambda: processes.find(box.home, "worker")).pid)

    assert client.keys().isdisjoint(worker.environ())
    assert gateway.items() <= worker.environ().items()
    assert worker.cwd() == str(box.home.path)


def test_a_taken_port_is_reported_and_its_owner_is_never_believed(box):
    Script(box.project).prompt("Add a sitemap").reply("Next steps:\n1. Ping search engines").store(
        box
    )
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        box.env["MEMLOG_WORKER_PORT"] = str(stranger.getsockname()[1])

        started = box.run("worker", "start", check=False)
        answer = box.hook(Script(box.project).payloads[0])

        assert select.select([stranger], [], [], 0)[0] == [], "somebody connected to it"
    assert started.returncode == 1
    assert "is taken" in started.stderr
    assert "WORKER_PORT" in box.json("status")["problems"]["port"]
    assert "Ping search engines" in answer["hookSpecificOutput"]["additionalContext"]


def test_bad_parameters_get_a_400_that_names_them(box):
    box.start_worker()

    for query, named in (
        ("mode=fuzzy", "mode"),
        ("limit=0", "limit"),
        ("since=soon", "soon"),
        ("type=poem", "poem"),
    ):
        status, body = box.http(f"/api/search?q=x&{query}")
        assert status == 400
        assert named in body["error"]


def test_the_worker_ends_by_itself_when_asked_or_when_its_home_has_gone(box):
    box.start_worker()
    psutil.Process(processes.find(box.home, "worker").pid).terminate()
    eventually(lambda: not workers(box))

    box.start_worker()
    port = processes.find(box.home, "worker").port
    shutil.rmtree(box.home.run)
    loopback.ring(port)
    eventually(lambda: not workers(box))


def test_the_search_command_imports_no_heavy_library(box):
    Script(box.project).prompt("Add a sitemap").store(box)

    def imported():
        done = box.run("search", "sitemap", env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "Add a sitemap" in done.stdout
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    alone = imported()
    box.start_worker()
    with_worker = imported()

    assert "tantivy" in alone - with_worker
    assert (alone | with_worker).isdisjoint({"pydantic", "chromadb", "numpy", "rich"})
