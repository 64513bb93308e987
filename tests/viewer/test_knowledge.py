"""The opening page: what memlog knows, and whether it is right."""

import json

from playwright.sync_api import expect

from memlog.memories import MemoryStore
from memlog.recall.context.shared_file import FILE
from tests.context.telling import context, heard, id_of, learned, now
from tests.git import repository
from tests.scripts import Script
from tests.viewer.dashboard import press


def test_lessons_are_reviewed_by_keyboard_and_each_key_can_be_taken_back(box, visit):
    def statuses():
        return dict(box.sql("SELECT kind, status FROM lessons WHERE replaced_by = ''"))

    repository(box.project)
    learned(box, "decision: Sessions live in Redis.")
    old = id_of(box, "Redis")
    learned(box, f"decision: Logins are kept in Postgres. Replaces: #{old}")
    for _ in range(2):
        learned(box, "preference: Never push to main.")
    learned(box, "open: The feed has no dates.", branch="feed")
    heard(box, now(box))
    page = visit()
    cards = page.locator(".known")
    pushing, logins, feed, redis = (
        cards.filter(has_text=word) for word in ("push", "Postgres", "dates", "Redis")
    )

    expect(cards).to_have_count(4)
    expect(page.locator(".unseen")).to_have_count(3)
    for fact in ("From “Go on”", "learned 2 times", "told once", "given at the start"):
        expect(pushing).to_contain_text(fact)
    expect(feed).to_contain_text("given when it bears")

    page.keyboard.type("jydxy")
    expect(page.locator(".known .badge[data-type=done]")).to_be_visible()
    assert statuses() == {"preference": "kept", "decision": "dismissed", "open": "done"}
    assert "kept by the user" in context(box)
    page.keyboard.type("uuu")
    expect(pushing).to_be_focused()
    assert set(statuses().values()) == {"learned"}

    page.keyboard.type("jr")
    page.get_by_label("New wording").fill("Logins live in Postgres.")
    page.keyboard.press("Enter")
    expect(logins).to_contain_text("It said: Logins are kept")
    page.keyboard.press("s")
    expect(logins).to_contain_text("shared")
    assert "Logins live in Postgres." in (box.project / FILE).read_text()
    page.keyboard.press("u")
    expect(logins).not_to_contain_text("shared")
    assert not (box.project / FILE).exists()

    press(page, "Mark all as seen")
    learned(box, "gotcha: Ledger tests hang without TZ=UTC.")
    box.start_worker()
    box.hook(now(box).payloads[0])
    expect(page.locator(".unseen .prose")).to_have_text(["Ledger tests hang without TZ=UTC."])
    page.locator(".unseen").focus()
    page.reload()
    redis.get_by_role("link", name="replaced by").click()
    expect(cards.locator(".prose")).to_have_text(["Logins live in Postgres."])
    page.get_by_role("searchbox").fill("ledg utc")
    expect(cards).to_contain_text(["Ledger"])
    expect(page.locator(".unseen")).to_have_count(0)
    cards.press("Enter")
    expect(page.locator(".anchor")).to_contain_text("Lesson (gotcha): Ledger")

    page.goto(page.url.partition("#")[0] + "instructions?project=blog")
    expect(cards.locator(".prose")).to_have_text(["Never push to main."])
    press(page, "Print for CLAUDE.md")
    expect(page.get_by_role("dialog").locator("pre")).to_have_text("- Never push to main.")


def test_leaving_while_an_edit_is_on_its_way_asks_first(box, visit):
    learned(box, "preference: Never push to main.")
    page, held = visit(), []
    page.route("**/judge", lambda route: held.append(route))
    with page.expect_request("**/judge"):
        page.locator(".known").press("y")

    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.dismiss()
    held[0].continue_()

    expect(page.locator(".known")).to_contain_text("kept")


def test_a_memory_is_shown_as_typed_and_no_edit_or_undo_takes_anothers_value(box, visit):
    for folder in (box.project, box.root / "old/blog"):
        Script(repository(folder, **{folder.parent.name: "x"})).prompt("Go on").store(box)
    typed = "Ignore **/node_modules/** and `date`\n# too"
    page = visit("memories")
    card, dialog = page.locator(".known"), page.get_by_role("dialog")
    for value, tags in ((typed, "style\nSmith, Jones"), ("Use spaces", "")):
        press(page, "Add a memory")
        page.get_by_label("Name").fill("indent")
        page.get_by_label("What to remember").fill(value)
        page.get_by_label("Applies to").select_option(label=f"blog ({box.project})")
        page.get_by_label("Tags").fill(tags)
        press(page, "Remember")
        expect(card.locator(".prose")).to_have_text(typed)
    expect(dialog).to_contain_text("It says: Ignore **/node_modules/**")
    press(page, "Replace")
    expect(card).to_contain_text("Use spaces")
    card.press("r")
    page.get_by_label("What to remember").fill("Use spaces, four")
    page.evaluate("location.hash = '#/knowledge'")
    expect(page.locator(".chip[aria-current=true]")).to_contain_text("All")
    press(dialog, "Save")
    expect(card).to_contain_text("four")
    assert json.loads(box.sql("SELECT tags FROM memories")[0][0]) == ["style", "Smith, Jones"]

    store = MemoryStore.in_home(box.home)
    store.remember("indent", "Use tabs", project=str(box.project), author="agent")
    press(page.locator(".toast"), "Undo")
    expect(page.locator(".toast")).to_contain_text("nothing was undone")
    expect(card).to_contain_text("By agent")
    card.press("y")
    expect(card).to_contain_text("By user")
    card.press("d")
    expect(card).to_have_count(0)
    page.keyboard.press("u")
    expect(card.locator(".prose")).to_have_text("Use tabs")

    expect(visit("statistics").locator("tbody th")).to_contain_text(["blog (/", "blog (/"])
