"""What the form calls saved is in force."""

import json

from playwright.sync_api import expect

from memlog.admin.status import status
from memlog.projections.vectors.models import WEIGHTS, model_file
from memlog.settings import load_settings
from tests.distill.conftest import model  # noqa: F401
from tests.distill.model import answer, note, work
from tests.sandbox import eventually
from tests.scripts import Script
from tests.search.test_meaning import MODEL
from tests.sync.conftest import postgres, url  # noqa: F401
from tests.sync.machines import on_server
from tests.sync.postgres import PASSWORD
from tests.viewer.dashboard import press


def save(box, **changes):
    code, form = box.http("/viewer/api/settings", {"changes": changes})
    assert code == 200, form


def test_the_form_shows_what_a_pattern_matches_and_saves_what_the_file_would_mean(box, visit):
    Script(box.project).prompt("Add a sitemap").store(box)
    box.configure(API_KEY="dummy-key", FROM_A_NEWER_MEMLOG=1, EXCLUDED_PROJECTS="gamma, delta")
    page = visit("settings")
    expect(page.get_by_label("Worker port")).to_be_disabled()
    expect(page.locator("main")).to_contain_text("MEMLOG_WORKER_PORT in the environment")
    expect(page.get_by_label("API key")).to_have_value("")

    excluded = page.get_by_label("Excluded projects")
    excluded.fill(f"{excluded.input_value()}\nclientx , bl*")
    expect(page.get_by_label("Matches")).to_contain_text("bl* matches blog")
    page.get_by_label("Context tokens").fill("900")
    page.get_by_label("Briefing").uncheck()
    page.get_by_label("Redact patterns").fill("acme-(")
    page.get_by_role("link", name="Feed").click()
    expect(page.locator(".entry").first).to_be_visible()
    page.go_back()
    press(page, "Save changes")
    expect(page.locator(".problem:visible")).to_contain_text("not a regular expression")
    page.get_by_label("Redact patterns").fill("acme-[0-9]{2,4}")
    held = []
    page.route("**/api/settings", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/settings"):
        press(page, "Save changes")
    page.get_by_label("Skip tools").press_sequentially("Bash")
    assert page.get_by_label("Skip tools").input_value() == "", "typing now would be lost"
    held[0].continue_()
    expect(page.locator(".toast")).to_have_text("Saved.")
    assert json.loads(box.home.settings.read_text()) == {
        "API_KEY": "dummy-key",
        "FROM_A_NEWER_MEMLOG": 1,
        "EXCLUDED_PROJECTS": ["gamma", "delta", "clientx", "bl*"],
        "CONTEXT_TOKENS": 900,
        "BRIEFING": False,
        "REDACT_PATTERNS": ["acme-[0-9]{2,4}"],
    }
    for folder in ("delta", "clientx"):
        Script(box.root / folder).prompt("Keep this out").store(box)
    assert box.sql("SELECT content FROM user_prompts") == [("Add a sitemap",)]

    save(box, EXCLUDED_PROJECTS="from another tab")
    excluded.fill("from this one")
    press(page, "Save changes")
    expect(page.locator(".problem:visible")).to_contain_text("from another tab")
    assert load_settings(box.home).excluded_projects == ("from another tab",)
    excluded.fill("from another tab\nfrom this one")
    press(page, "Save changes")
    eventually(lambda: len(load_settings(box.home).excluded_projects) == 2)

    for channel in ("beta", "stable"):
        page.get_by_role("radio", name=channel).check()
        expect(page.locator(".toast")).to_contain_text(channel)
        assert load_settings(box.home).channel == channel

    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_what_cannot_work_is_refused_at_its_field(box, routes):
    for key, value, cause in [
        ("EMBEDDING_MODEL", str(box.project), "tokenizer.json"),
        ("EMBEDDING_MODEL", "not a model", "OWNER/NAME"),
        ("SYNC_URL", "hunter2", "not a PostgreSQL URL"),
        ("SYNC_URL", f"postgresql:///db?host={box.project}&password=hunter2", "Can't connect"),
        ("COMPRESSOR", "api", "API key"),
        ("CONTEXT_TOKENS", "many", "must be a whole number, at least 0"),
        ("VECTOR_IDLE_SECONDS", "inf", "must be a number above 0"),
    ]:
        refusal = routes.post("settings", 400, changes={key: value})

        [issue] = refusal["issues"]
        assert (issue["path"], cause in issue["message"]) == ([key], True), issue
        assert "hunter2" not in str(refusal)
    assert not box.home.settings.exists()


def test_saving_a_field_as_it_is_shown_changes_nothing(box, routes):
    box.configure(SYNC_PROJECTS=["Smith, Jones"], REDACT_PATTERNS=["pin: \\d+ "], CHANNEL=" Beta")
    before = load_settings(box.home)
    shown = {each["key"]: each["value"] for each in routes.get("settings")["settings"]}

    keys = ("SYNC_PROJECTS", "REDACT_PATTERNS", "CHANNEL")
    routes.post("settings", changes={key: shown[key] for key in keys})

    assert load_settings(box.home) == before


def test_a_running_worker_starts_to_distil_and_to_sync(box, model, url, visit):  # noqa: F811
    box.configure(COMPRESSOR="api")  # or the worker wouldn't be told the mock's address
    box.start_worker()
    save(box, COMPRESSOR="rules")
    work(model.session(), "feed").fire(box)
    eventually(lambda: box.sql("SELECT 1 FROM replies"))
    model.replies.append(answer(note("c2", "Gave crawlers a sitemap")))

    wrong = {"changes": {"SYNC_URL": url.replace(PASSWORD, "wrong")}}
    assert "did not accept the user" in box.http("/viewer/api/settings", wrong)[1]["error"]
    save(box, COMPRESSOR="api", MODEL="another", SYNC_URL=url, SYNC_PROJECTS="shop, blog")
    work(model.session()).fire(box)

    eventually(lambda: box.sql("SELECT 1 FROM observations WHERE title LIKE 'Gave crawlers%'"))
    assert [request.body["model"] for request in model.requests] == ["another"]
    eventually(lambda: "Gave crawlers a sitemap" in on_server(url))
    expect(visit("statistics").locator(".panel", has_text="Model tokens")).to_contain_text(
        "1,050 of"
    )


def test_a_reranker_that_cannot_load_is_a_warning_here_and_in_health(box, visit):
    model_file(MODEL, "tokenizer.json")
    box.env["MEMLOG_EMBEDDING_MODEL"] = str(model_file(MODEL, *WEIGHTS).parent.parent)
    box.env |= {"HF_HOME": str(box.root / "no models"), "HF_HUB_OFFLINE": "1"}
    page = visit("settings")

    for _ in range(2):
        page.get_by_role("radio", name="beta").check()
        expect(page.locator("main")).to_contain_text("reranker did not load")
        expect(visit("health").locator(".notice")).to_contain_text(["reranker did not load"])
        visit("settings").get_by_role("radio", name="stable").check()
        expect(page.locator(".toast")).to_contain_text("stable")
        assert "reranker" not in status(box.home).problems


def test_the_beta_channel_reranks_the_next_search(box):
    def scores():
        answer = box.http("/viewer/api/search?q=sitemap+for+crawlers&type=prompt")[1]
        return not (answer["degraded"] or answer["notice"]) and [
            hit["score"] for hit in answer["results"]
        ]

    box.use_model()
    for prompt in ("List the posts for crawlers in a sitemap", "Crawlers choke on our sitemap"):
        Script(box.project).prompt(prompt).store(box)
    box.start_worker()
    eventually(lambda: not status(box.home).projections["vectors"].lag)
    stable = eventually(scores)

    save(box, CHANNEL="beta")
    eventually(lambda: scores() not in (False, stable))

    save(box, CHANNEL="stable")
    assert scores() == stable
