"""Changing memlog without losing what users have. docs/extending.md shows these examples."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import msgspec
import pytest
from msgspec.structs import replace

from memlog import access, processes
from memlog.admin import replaying
from memlog.admin.status import status
from memlog.curation import forgetting, purging
from memlog.events import Body, Identifier, PromptSubmitted, new_event
from memlog.log import rows
from memlog.log.store import EventLog
from memlog.projections import registry, store, updating
from memlog.projections.follower import Damaged, Projection, Stamp
from memlog.projections.tables.projection import Tables
from memlog.recall.search.query import Query
from memlog.recall.search.searching import search
from memlog.session import messages, observations
from tests.sandbox import CHECKOUT, Sandbox, eventually
from tests.scripts import Script

FROZEN = sorted(CHECKOUT.glob("fixtures/format-*"))


def test_every_type_of_event_is_in_the_newest_frozen_store():
    lines = (FROZEN[-1] / "export.jsonl").read_text("utf-8").splitlines()[1:]
    ours = {body.tag() for body in rows.bodies() if body.__module__.startswith("memlog.")}

    assert {line["type"] for line in map(json.loads, lines) if line["payload"]} == ours


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda folder: folder.name)
def test_a_frozen_store_opens_whole(box, frozen):
    shutil.copy(frozen / "events.db", box.home.create().events)

    box.run("replay", "tables", "summaries", "keyword")

    with EventLog(box.home) as log:
        assert log.verify() == []
        assert len(list(log.events())) == len(list(log.rows(blank=False)))
    assert box.run("export").stdout == (frozen / "export.jsonl").read_text("utf-8")
    assert box.sql("SELECT id, kind, project FROM records ORDER BY id") == [
        tuple(record) for record in json.loads((frozen / "records.json").read_text())
    ]
    assert box.sql("SELECT key, value, access_count FROM memories") == [
        ("db-host", "db.example.net", 1)
    ]
    context = box.run("context", "--project", "shop").stdout
    assert "Add VAT" not in context
    assert "Carts expire after 30 days" in box.run("show", 4).stdout


def test_the_examples_in_the_docs_work(box):
    """They add an event type, change it with an upcaster, and add a projection."""
    first, second, projection = re.findall(
        r"```python\n(.*?)```", (CHECKOUT / "docs/extending.md").read_text(), re.DOTALL
    )
    record = "\nwith open_gate(Home()) as gate: gate.record(new_event(BranchSwitched({})))"
    imports = (
        "from memlog.capture.gate import open_gate\n"
        "from memlog.events import new_event\nfrom memlog.home import Home\n"
    )
    count = (
        "\nwith EventLog(Home()) as log: follow(Switches(Home()), log)"
        "\nprint(Switches(Home()).load())"
    )

    def python(code):
        return subprocess.run(
            [sys.executable, "-c", imports + code], capture_output=True, text=True, check=True
        ).stdout

    python(first + record.format('branch="main"'))
    python(second + record.format('to="main"') + record.format('to="fix", created=True'))

    assert "{'main': 2, 'fix': 1}" in python(second + projection + count)
    assert [
        json.loads(line)["version"] for line in box.run("events", "--json").stdout.splitlines()
    ] == [1, 2, 2]


class Pinned(Body, frozen=True, tag="pinned"):
    source: str = ""
    labels: dict[str, int] = {}  # noqa: RUF012
    ref: Identifier = ""


class Pins(Projection):
    """It never overwrites anything, and says nothing of how it is erased."""

    name = lock = "pins"
    version = 1

    def __init__(self, home):
        self.path = home.path / "pins.jsonl"

    def stamp(self):
        if self.path.exists():
            return msgspec.json.decode(self.path.read_bytes().splitlines()[-1], type=Stamp)
        return None

    def basis(self):
        return ""

    def advance(self, log):
        return self.rebuild(log, None) if self.stamp().position != log.head() else None

    def rebuild(self, log, progress):
        lines = [*log.of_type(Pinned), Stamp(1, "", log.head())]
        with self.path.open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(lines))


@pytest.mark.parametrize(
    "selection", [{"matching": "zanzibar"}, {"since": 1}], ids=["matching", "span"]
)
def test_a_new_event_type_and_projection_are_private_unasked(box, monkeypatch, selection):
    monkeypatch.setitem(registry.LIGHT, "pins", Pins)
    monkeypatch.setattr(processes, "wake", lambda *_: None)
    home, token = box.home, "ghp_" + "aB3dE6gH9" * 4
    pins = Pinned(f"zanzibar {token}"), Pinned(labels={"zanzibar": 1, token: 2}), Pinned(ref="kept")
    with access.writing(home) as gate:
        gate.record(*map(new_event, pins))
    assert "pins" in replaying.chosen_projections([])
    updating.update(home)
    (home.state / "told.json").write_text("zanzibar")
    assert status(home).projections["pins"].position == 3
    assert "zanzibar" in Pins(home).path.read_text()
    assert box.files_holding(token) == []
    assert forgetting.plan(home, forgetting.Selection(matching="kept")).events == 0

    forgetting.forget(home, forgetting.plan(home, forgetting.Selection(**selection)).tombstone)
    purging.purge(home)

    assert box.files_holding("zanzibar") == []
    assert ("kept" in Pins(home).path.read_text()) == ("matching" in selection)


@pytest.mark.parametrize("type_", ["prompt_submitted", "hologram_shown"])
def test_a_field_from_the_future_is_redacted(box, type_):
    token = "ghp_" + "aB3dE6gH9" * 4
    payload = json.dumps({"text": "Hello", "via": "hook", "aside": token})
    row = rows.to_row(new_event(PromptSubmitted(text="", via="hook")))
    with access.writing(box.home) as gate:
        gate.receive([row._replace(type=type_, payload=payload)])
        (stored,) = gate.log.rows()

    assert json.loads(stored.payload) == json.loads(payload) | {"aside": "[redacted:github-token]"}


def test_a_wrong_query_is_a_bug_and_an_older_schema_is_rebuilt(box):
    Script(box.project).prompt("Hello").store(box)

    def read(sql):
        with store.open_tables(box.home.tables) as db:
            return [tuple(row) for row in db.execute(sql)]

    for typo in ("SELECT contnet FROM user_prompts", "SELECT 1 FROM prompts", "SELECT nope()"):
        with pytest.raises(RuntimeError, match="no such"):
            updating.with_repair(box.home, lambda typo=typo: read(typo))
    for harm, sql in (
        (
            "ALTER TABLE user_prompts DROP COLUMN wording",
            "SELECT count(wording) - 1 FROM user_prompts",
        ),
        ("DROP TABLE lessons", "SELECT count(*) FROM lessons"),
    ):
        read(harm)
        with pytest.raises(Damaged):
            read(sql)
        assert updating.with_repair(box.home, lambda sql=sql: read(sql)) == [(0,)]


def test_a_skipped_event_is_reported_until_a_replay_handles_it(box, monkeypatch):
    with monkeypatch.context() as buggy:
        buggy.setattr(messages, "paired", lambda events: 1 / 0)
        Script(box.project, "odd").prompt("Hello").store(box)
    Script(box.project).prompt("Later").store(box)

    assert "session odd (ZeroDivisionError)" in status(box.home).problems["skipped"]
    assert "session odd" in box.run("doctor", check=False).stdout

    replaying.replay(box.home, ["tables"])

    assert "skipped" not in status(box.home).problems
    assert box.sql("SELECT content FROM user_prompts") == [("Hello",), ("Later",)]


def test_a_new_version_rebuilds_while_the_old_one_answers_and_ids_stay(box, monkeypatch):
    Script(box.project).prompt("Add tags").edit("tags.py").store(box)
    before = box.sql("SELECT id, title FROM observations")
    read_call, meanwhile = observations.read_call, []

    def new_rule(call, place):
        meanwhile.append(box.sql("SELECT id, title FROM observations"))
        reading = read_call(call, place)
        return reading._replace(wording=replace(reading.wording, title="Reworded"))

    monkeypatch.setattr(observations, "read_call", new_rule)
    monkeypatch.setattr(Tables, "version", Tables.version + 1)
    updating.update(box.home)

    assert meanwhile == [before]
    assert box.sql("SELECT id, title FROM observations") == [(before[0][0], "Reworded")]
    assert search(box.home, Query(text="reworded", mode="keyword")).results[0].id == before[0][0]


@pytest.mark.parametrize("by", ["hook", "command"])
def test_a_worker_of_other_code_is_replaced_at_once(box, by):
    box.start_worker()
    old, address = processes.find(box.home, "worker"), box.home.run / "worker.address"
    box.start_worker()
    assert processes.find(box.home, "worker") == old
    address.write_text(f"{old.pid} {old.port} {old.token} 0.1.0")  # as the release wrote it

    if by == "hook":
        Script(box.project).prompt("Hello").fire(box)
    else:
        box.start_worker()

    assert eventually(lambda: processes.find(box.home, "worker") not in (None, old))


def test_events_from_the_future_are_kept_passed_on_and_skipped(box):
    Script(box.project).prompt("Before").store(box)
    lines = [json.loads(line) for line in box.run("export").stdout.splitlines()]
    prompt = lines[-1]
    future = [
        prompt | {"seq": 10, "key": "x:1", "type": "hologram_shown", "payload": {"depth": 3}},
        prompt | {"seq": 11, "key": "x:2", "version": 9, "payload": {"words": ["new"]}},
        prompt | {"seq": 12, "key": "x:3", "payload": {"text": 7}},
        prompt
        | {
            "seq": 13,
            "key": "x:4",
            "at": prompt["at"] + 1,
            "payload": {"text": "After", "via": "hook"},
        },
    ]
    (box.root / "export.jsonl").write_text(
        "\r\n".join(map(json.dumps, lines + future)), "utf-8-sig"
    )

    box.run("import", box.root / "export.jsonl")

    assert box.sql("SELECT id, content FROM user_prompts") == [(2, "Before"), (13, "After")]
    assert [json.loads(line) for line in box.run("export").stdout.splitlines()] == lines + future


def test_a_newer_container_is_refused_untouched(box):
    Script(box.project).prompt("Hello").store(box)
    with closing(sqlite3.connect(box.home.events)) as db:
        db.execute("PRAGMA user_version = 99")
    before = box.home.events.read_bytes()

    assert "newer memlog" in box.run("catch-up", check=False).stderr
    assert box.home.events.read_bytes() == before


def test_a_part_of_the_log_exports_by_project_and_date_with_its_ids(box):
    Script(box.project, start="2026-03-01T23:59:58").prompt("Sunday").prompt("Monday").prompt(
        "Secret"
    ).store(box)
    Script(box.root / "shop", start="2026-03-02").prompt("Elsewhere").store(box)
    box.run("forget", "--matching", "Secret", "--yes")
    part = box.run("export", "--project", "blog", "--since", "2026-03-02").stdout
    (box.root / "part.jsonl").write_text(part)

    with Sandbox(box.root / "second") as other:
        other.run("import", box.root / "part.jsonl")

        assert other.sql("SELECT id, content FROM user_prompts") == box.sql(
            "SELECT id, content FROM user_prompts WHERE content = 'Monday'"
        )
        assert other.sql("SELECT request FROM session_summaries") == [("Monday",)]
    assert "Secret" not in part


def test_events_follows_the_log(box):
    Script(box.project).prompt("Hello").store(box)
    command = [sys.executable, "-m", "memlog", "events", "--follow", "-n", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as following:
        assert "prompt_submitted" in following.stdout.readline()
        box.run("pause")
        assert "capture_paused" in following.stdout.readline()
        following.terminate()
