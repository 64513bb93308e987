import json

from playwright.sync_api import expect

from memlog.projections.store import open_tables
from memlog.settings import load_settings
from tests.scripts import Script


def sitemap_session(box):
    script = (
        Script(box.project).prompt("🙂 Add a sitemap").edit("urls.py", "old_route", "new_route")
    )
    script.bash("pytest", "3 passed").reply("Done.\n\nNext steps:\n1. Ping search engines")
    return script.store(box)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def test_the_keyboard_leads_from_a_search_to_the_timeline(box, visit):
    sitemap_session(box)
    page = visit()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("sitemap")
    page.get_by_label("Mode").select_option("keyword")
    page.get_by_label("Type").select_option("prompt")

    expect(page.locator(".card mark")).to_have_text(["sitemap"])
    page.reload()
    expect(page.locator(".card mark")).to_have_text(["sitemap"])

    page.locator("main").focus()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator(".anchor")).to_contain_text("Add a sitemap")
    expect(page.locator(".entry")).to_have_count(4)


def test_a_sessions_record_can_be_traced_corrected_forgotten_and_restored(box, visit):
    sitemap_session(box)
    [(id_,)] = box.sql("SELECT id FROM observations WHERE action = 'edit'")
    page = visit("sessions")
    page.locator(".card").click()
    expect(page.get_by_label("Summary")).to_contain_text("Ping search engines")
    row, dialog = page.locator(f"[data-id='{id_}']"), page.get_by_role("dialog")

    row.click()
    expect(row.locator(".added")).to_be_hidden()
    row.get_by_text("Diff").click()
    expect(row.locator(".added")).to_have_text("+new_route")

    press(row, "Correct")
    page.get_by_label("New wording").fill("Routed the sitemap")
    press(dialog, "Save")
    expect(row.locator(".wording")).to_have_text("Routed the sitemap")
    assert box.sql("SELECT title FROM observations WHERE id = ?", id_) == [("Routed the sitemap",)]

    press(row, "Forget")
    press(dialog, "Forget")
    expect(row).to_have_count(0)
    assert box.http(f"/viewer/api/events/{id_}")[1]["payload"] is None

    press(page, "Undo")
    row.click()
    row.get_by_role("link", name=f"Event {id_}").click()
    expect(page.locator("pre").first).to_contain_text("+new_route")


def test_the_context_is_the_next_sessions_and_follows_steps_and_memories(box, visit):
    sitemap_session(box)
    page = visit("memories")
    press(page, "Add a memory")
    page.get_by_label("Name").fill("indent")
    page.get_by_label("What to remember").fill("Use tabs")
    page.get_by_label("Applies to").select_option(label="blog")
    press(page, "Remember")
    press(page, "Edit")
    page.get_by_label("New wording").fill("Use spaces")
    press(page, "Save")
    expect(page.locator(".memory")).to_contain_text("Use spaces")
    assert box.sql("SELECT value, project FROM memories") == [("Use spaces", "blog")]

    text = visit("context").locator("pre")
    expect(text).to_contain_text("Use spaces")
    assert text.text_content() == box.http("/api/context?project=blog")[1]
    page.get_by_label("Ping search engines").click()
    expect(text).not_to_contain_text("Open next steps")
    assert box.sql("SELECT * FROM next_steps") == []

    press(visit("memories"), "Forget")
    press(page.get_by_role("dialog"), "Forget")
    expect(page.locator(".empty")).to_contain_text("No memories yet")


def test_statistics_and_health_agree_with_the_tables_and_a_rebuild_mends_them(box, visit):
    sitemap_session(box)
    page = visit("statistics")
    expect(page.locator(".tiles .figure")).to_have_text(["1", "1", "2", "0"])
    expect(page.get_by_role("img", name="1 prompt")).to_have_count(1)
    expect(page.get_by_role("link", name="urls.py")).to_be_visible()

    visit("health")
    press(page, "Run the doctor")
    expect(page.locator("main")).to_contain_text("No agent is wired")
    with open_tables(box.home.tables) as db:
        db.execute("DELETE FROM observations")
    press(page, "Rebuild all")
    expect(page.locator(".notice")).to_contain_text("/no-model")  # the last, after the tables
    assert box.sql("SELECT count(*) FROM observations") == [(2,)]
    expect(page.locator(".check", has_text="Tables").first).to_contain_text("Up to date")


def test_settings_are_validated_and_saved_and_the_channel_switches_at_once(box, visit):
    box.configure(API_KEY="dummy-key", FROM_A_NEWER_MEMLOG=1)
    page = visit("settings")
    expect(page.get_by_label("Worker port")).to_be_disabled()
    expect(page.locator("main")).to_contain_text("MEMLOG_WORKER_PORT in the environment")
    expect(page.get_by_label("API key")).to_have_value("")

    page.get_by_label("Context tokens").fill("900")
    page.get_by_label("Redact patterns").fill("acme-(")
    press(page, "Save changes")
    expect(page.locator(".problem:visible")).to_contain_text("not a regular expression")
    page.get_by_label("Redact patterns").fill("acme-[0-9]{2,4}")
    press(page, "Save changes")
    expect(page.locator(".toast")).to_have_text("Saved.")
    assert json.loads(box.home.settings.read_text()) == {
        "API_KEY": "dummy-key",
        "FROM_A_NEWER_MEMLOG": 1,
        "CONTEXT_TOKENS": 900,
        "REDACT_PATTERNS": ["acme-[0-9]{2,4}"],
    }

    for channel in ("beta", "stable"):
        page.get_by_role("radio", name=channel).check()
        expect(page.locator(".toast")).to_contain_text(channel)
        assert load_settings(box.home).channel == channel

    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
