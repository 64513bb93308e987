import json
import sqlite3
import subprocess
import sys
from contextlib import closing

from memlog import clock
from memlog.agents import registry
from tests.agents import toy
from tests.sandbox import CHECKOUT
from tests.scripts import Script

WITH_TOY = """
from memlog.agents.registry import MODULES
MODULES["toy"] = "tests.agents.toy"
from memlog.cli.entry import main
main()
"""


def python(box, *arguments):
    env = box.env | {"PYTHONPATH": str(CHECKOUT)}
    done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout


def test_one_line_in_the_registry_adds_an_agent_everywhere(box):
    def memlog(*arguments):
        return python(box, "-c", WITH_TOY, *arguments)

    Script(box.project).prompt("Paint the fence").store(box)
    assert "toy" in memlog("install", "--help")
    assert "toy" in memlog("search", "--help")

    assert "Wind it up." in memlog("install", "--agent", "plaything")
    findings = json.loads(memlog("doctor", "--json"))["findings"]
    assert {"check": "toy", "level": "ok"}.items() <= findings[0].items()

    with closing(sqlite3.connect(toy.folder() / "all.toy")) as db, db:
        db.execute("CREATE TABLE asked (id, at, session, cwd, text)")
        row = clock.now(), str(box.project)
        db.execute("INSERT INTO asked VALUES (1, ?, 'earlier', ?, 'Paint the door')", row)
    with box.no_worker():
        payload = {"session": "live", "cwd": str(box.project), "text": "Paint the roof"}
        box.hook(payload, "ask", "toy")
    memlog("import")
    hits = json.loads(memlog("search", "paint", "--agent", "toy", "--json"))["results"]
    assert {hit["title"] for hit in hits} == {"Paint the door", "Paint the roof"}

    memlog("uninstall")
    assert not toy.script().exists()


def test_each_agent_is_registered_under_its_own_name():
    assert [agent.name for agent in registry.agents()] == list(registry.MODULES)


def test_an_alias_stands_for_its_agent_and_other_names_stay():
    names = ("claude", "codex", "cursor", "")
    assert [registry.canonical(name) for name in names] == ["claude-code", "codex", "cursor", ""]


def test_a_session_id_stays_one_word_of_the_command_that_resumes_it():
    assert registry.named("codex").resume("a; b") == "codex resume 'a; b'"


def test_the_search_command_loads_no_agent(box):
    loaded = python(box, "-c", "import sys, memlog.cli.search; print(*sys.modules)").split()

    assert "memlog.agents.registry" in loaded
    assert "memlog.agents.agent" not in loaded
