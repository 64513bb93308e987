"""Every edit keeps the rest, and can be taken back."""

import pytest

from memlog.curation import purging
from memlog.exchange.importers import importing
from memlog.memories import MemoryStore
from memlog.projections import updating
from tests.agents import test_codex as codex
from tests.agents import test_gemini as gemini
from tests.agents.reading import write
from tests.scripts import Script
from tests.sync.conftest import desktop, laptop, machine, postgres, url  # noqa: F401
from tests.sync.machines import sync_all
from tests.viewer.dashboard import Routes, distil, sitemap_session

RECORDS = "SELECT id, title, text, facts FROM records ORDER BY id"


def codex_session(box):
    records = [codex.meta(), codex.turn("t"), codex.message("user", "Add a sitemap")]
    records += codex.call("c", "exec_command", {"cmd": "pytest"}, codex.exited(0, "3 passed"))
    imported(box, write(box.user / ".codex/sessions/rollout-1.jsonl", records))


def gemini_session(box):
    shell = gemini.call("run_shell_command", {"command": "pytest"}, "Output: 3 passed")
    turn = [gemini.message("a", "user", "Add a sitemap"), gemini.message("b", "gemini", "", shell)]
    chat = box.user / ".gemini/tmp/blog/chats/session-1.jsonl"
    imported(box, write(chat, [gemini.HEADER, *turn]))


def distilled_session(box):
    Script(box.project).prompt("Sitemap please").edit("sitemap.py").store(box)
    distil(box, "Crawlers get a list", learned=("Drafts stay out",), completed=("Listed posts",))


def imported(box, path):
    importing.import_paths(box.home, [path])
    updating.update(box.home)


def id_of(box, kind):
    [(id_,)] = box.sql("SELECT id FROM records WHERE kind = ?", kind)
    return id_


@pytest.mark.parametrize("session", [distilled_session, codex_session, gemini_session])
def test_a_correction_keeps_the_rest_and_a_forgotten_summary_takes_its_session(
    box, routes, session
):
    session(box)
    before, summary = box.sql(RECORDS), id_of(box, "summary")

    for id_ in (summary, id_of(box, "observation")):
        parts = routes.get(f"records/{id_}")["parts"]
        assert routes.post("correct", id=id_, parts=parts) == {"edit": ""}
        routes.post("correct", id=id_, parts={"title": "Mapped the site"})
        assert routes.get(f"records/{id_}")["parts"] == parts | {"title": "Mapped the site"}
        routes.post("uncorrect", id=id_)
        assert box.sql(RECORDS) == before

    assert routes.post("forget/plan", id=summary)["session"]["observations"] == 1
    tombstone = routes.post("forget", id=summary)
    assert box.sql(RECORDS) == box.sql("SELECT * FROM sdk_sessions") == []
    [gone] = routes.get("forgotten")
    assert (len(gone["sessions"]), "itemap" in gone["titles"][0][1]) == (1, True)
    routes.post("restore", **tombstone)
    assert (box.sql(RECORDS), routes.get("forgotten")) == (before, [])


def test_edits_to_a_synced_session_reach_the_machine_that_it_came_from(laptop, desktop):  # noqa: F811
    laptop.work("Add a sitemap")
    sync_all(laptop, desktop)
    routes, summary = Routes(desktop), id_of(desktop, "summary")

    routes.post("correct", id=summary, parts={"learned": "Drafts stay out"})
    sync_all(desktop, laptop)
    assert "Drafts stay out" in laptop.sql("SELECT learned FROM session_summaries")[0][0]

    tombstone = routes.post("forget", id=summary)
    sync_all(desktop, laptop)
    assert laptop.sql(RECORDS) == []

    routes.post("restore", **tombstone)
    sync_all(desktop, laptop)
    assert (laptop.prompts(), laptop.rows()) == ({"Add a sitemap"}, desktop.rows())


def test_the_agent_filter_offers_each_agent_and_finds_only_its_work(box, routes):
    for session in (sitemap_session, codex_session, gemini_session):
        session(box)

    agents = routes.get("choices")["agent"]

    assert sorted(agents) == ["claude-code", "codex", "gemini"]
    for agent in agents:
        hits = routes.get("search", q="sitemap", mode="keyword", agent=agent)["results"]
        assert {hit["agent"] for hit in hits} == {agent}
        assert [session["agent"] for session in routes.get("sessions", agent=agent)] == [agent]


def test_a_memory_is_not_replaced_unseen_nor_put_in_an_unknown_project(box, routes):
    first = routes.post("remember", key=" db ", value="one\n", tags=[" a", ""])

    existing = routes.post("remember", key="db", value="two")["existing"]
    routes.post("remember", 400, key="blank", value=" ")
    routes.post("remember", 404, key="lost", value="one", project="0123456789")

    assert (existing["id"], existing["value"], existing["tags"]) == (first["id"], "one", ["a"])
    assert box.sql("SELECT key, value, project FROM memories") == [("db", "one", "")]
    assert "db: one" in routes.get("context")["text"], "with no project at all"


def test_an_edit_does_not_replace_a_value_that_changed_while_it_was_typed(box, routes):
    routes.post("remember", key="db", value="one")
    seen = routes.get("knowledge")["memories"][0]["event_key"]
    MemoryStore.in_home(box.home).remember("db", "two")

    newer = routes.post("remember", key="db", value="three", replaces=seen)["existing"]

    assert newer["value"] == "two"
    assert routes.post("remember", key="db", value="three", replaces=newer["event_key"])["edit"]
    assert not routes.post("remember", key="other", value="one", replaces=seen)["edit"]


def test_the_dashboard_and_the_memory_commands_restore_what_the_other_forgot(box, routes):
    store = MemoryStore.in_home(box.home)
    id_ = store.remember("db", "one", project="shop").id

    routes.post("forget", id=id_)
    assert store.restore("db")
    store.forget("db")
    [gone] = routes.get("forgotten")
    routes.post("memories/restore", **gone["memory"])

    assert box.sql("SELECT id, value FROM memories") == [(id_, "one")]
    assert "has a value" in routes.post("memories/restore", 404, **gone["memory"])["error"]


def test_what_is_corrected_forgotten_and_purged_is_gone_in_both_wordings(box, routes):
    sitemap_session(box)
    prompt = id_of(box, "prompt")

    routes.post("correct", id=prompt, parts={"text": "Add a zanzibar"})
    routes.post("forget", id=prompt)
    assert routes.get(f"events/{prompt}")["restorable"]
    purging.purge(box.home)

    shown = routes.get(f"events/{prompt}")
    assert (shown["restorable"], shown["event"]["payload"]) == (False, None)
    assert routes.get("forgotten") == []
    assert box.files_holding("zanzibar") == box.files_holding("Add a sitemap") == []


def test_a_list_and_its_recap_follow_the_same_filters(box, routes):
    for branch, path in (("tags", "migrations/002_tags.sql"), ("feed", "feed.py")):
        script = Script(box.project, start="2026-03-05T12:00:00Z").on(branch)
        script.prompt(f"Add the {branch}").edit(path).store(box)

    for asked in ({"branch": "tags"}, {"file": "002_tags.sql "}, {"file": "migrations/"}):
        assert [each["branch"] for each in routes.get("sessions", **asked)] == ["tags"]
        recap = routes.get("recap", **asked)["text"]
        assert ("tags" in recap, "feed" in recap) == (True, False)
        assert "branch" in asked or routes.get("search", **asked)["results"]
