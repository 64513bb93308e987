from playwright.sync_api import expect

from memlog.curation import forgetting
from memlog.curation.forgetting import Selection
from memlog.projections.store import open_tables
from tests.context.telling import answered, context
from tests.scripts import Script
from tests.viewer.dashboard import press, sitemap_session


def test_the_keyboard_leads_from_a_search_to_the_timeline_and_both_stay_live(box, visit):
    script = sitemap_session(box)
    page = visit()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("sitemap")
    page.get_by_label("Mode").select_option("keyword")
    page.get_by_label("Type").select_option("prompt")

    expect(page.locator(".card mark")).to_have_text(["sitemap"])
    page.reload()
    expect(page.locator(".card mark")).to_have_text(["sitemap"])
    box.hook(Script(box.project).prompt("Now please gzip the big sitemap too").payloads[1])
    expect(page.locator(".card")).to_have_count(2)

    page.get_by_label("Order").select_option("oldest")
    expect(page.locator(".card").first).to_contain_text("Add a sitemap")
    page.get_by_role("searchbox").press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".anchor")).to_contain_text("Add a sitemap")
    box.hook(script.prompt("Add tags").payloads[-1])
    expect(page.locator(".entry")).to_have_count(5)

    page.locator(".anchor").get_by_role("button", name="Correct").focus()
    page.keyboard.press("j")
    expect(page.locator(".entry > summary").nth(1)).to_be_focused()

    visit("search?q=gzip&mode=keyword&by_session=true").locator(".card").click()
    expect(page.locator(".session h1")).to_contain_text("the big sitemap")


def test_a_sessions_records_can_be_traced_corrected_forgotten_and_restored(box, visit):
    sitemap_session(box)
    [(edit,), (test,)] = box.sql("SELECT id FROM observations ORDER BY at")
    page = visit("sessions")
    page.locator(".card").click()
    expect(page.get_by_label("Summary")).to_contain_text("claude --resume")
    row, other = (page.locator(f"[data-id='{id_}']") for id_ in (edit, test))
    dialog = page.get_by_role("dialog")

    row.click()
    expect(row.locator(".added")).to_be_hidden()
    row.get_by_text("Diff").click()
    expect(row.locator(".added")).to_have_text("+new_route")

    row.get_by_role("button", name="Correct").dblclick()
    page.get_by_label("Title").fill("Routed the sitemap")
    press(dialog, "Save")
    expect(row.locator(".wording")).to_have_text("Routed the sitemap")
    expect(row.locator(".added")).to_be_visible()
    expect(row.get_by_role("button", name="Correct", exact=True)).to_be_focused()
    page.keyboard.press("u")
    expect(row.locator(".wording")).to_contain_text("urls.py")

    press(row, "Forget")
    press(dialog, "Forget")
    expect(other.locator("summary")).to_be_focused()
    page.keyboard.press("Enter")
    press(other, "Forget")
    press(dialog, "Forget")
    expect(page.locator("[data-kind=observation]")).to_have_count(0)

    page.keyboard.type("/update")
    expect(page.get_by_role("searchbox")).to_have_value("update")
    page.go_back()
    press(page.locator(".toast", has_text=f"#{edit}"), "Undo")
    row.get_by_role("link", name=f"Event {edit}").click()
    expect(page.locator("pre").first).to_contain_text("+new_route")
    page.get_by_role("link", name="Forgotten").click()
    for fact in (f"#{test} ", "blog", "recorded"):
        expect(page.locator(".card")).to_contain_text(fact)
    press(page, "Restore")
    expect(page.locator(".empty")).to_contain_text("Nothing to restore")
    assert box.sql("SELECT id FROM observations ORDER BY at") == [(edit,), (test,)]


def test_a_restore_that_brings_nothing_back_says_why(box, routes, visit):
    script = sitemap_session(box)
    routes.post("forget", id=box.sql("SELECT id FROM observations")[0][0])
    routes.post("forget", id=box.sql("SELECT id FROM session_summaries")[0][0])
    page = visit(f"sessions/{script.id}")
    page.get_by_role("link", name="what can be restored").click()

    expect(page.locator(".card").first).to_contain_text(f"the whole session {script.id[:8]}")
    press(page.locator(".card").last, "Restore")

    expect(page.get_by_role("dialog")).to_contain_text("memlog restore")
    expect(page.locator(".toast")).to_have_count(0)


def test_more_results_come_at_the_end_and_weak_matches_do_not_lead_by_date(box, visit):
    script = Script(box.project)
    for number in range(125):
        script.prompt(f"Rename key {number}" + " again" * (number % 7))
    for table in ("tags", "posts"):
        script.prompt(f"Foreign key constraint failed in {table}")
    script.store(box)
    page = visit("search?q=key&mode=keyword&type=prompt")
    cards, before = page.locator(".card"), []

    for count in (30, 60, 90, 120):
        expect(cards).to_have_count(count)
        shown = cards.all_text_contents()
        assert shown[: len(before)] == before
        before = shown
        press(page, "Show more")

    page.get_by_label("Order").select_option("oldest")
    page.get_by_role("searchbox").fill("foreign key constraint failed")
    expect(cards.locator("strong")).to_have_text(
        [f"Foreign key constraint failed in {table}" for table in ("tags", "posts")]
    )


def test_a_long_session_is_an_outline_with_what_it_was_told(box, visit):
    sitemap_session(box)
    script = Script(box.project).prompt("Add a tag cloud to the sidebar").edit("tags.py")
    script.bash("git commit -m 'Add tags'", "[main 1a2b3c4] Add tags").reply("The tags are in.")
    script.prompt("Paginate the archive of old posts by month").read("archive.py").edit("pages.py")
    script.payloads[-2]["agent_id"] = "a1b2c3"
    answered(box, script.payloads[0])
    with box.no_worker():
        for payload in script.payloads[1:]:
            box.hook(payload)

    page = visit(f"sessions/{script.id}")
    expect(page.locator(".chapter strong")).to_contain_text(["tag", "Paginate"])
    expect(page.get_by_label("Summary")).to_contain_text("1a2b3c4 Add tags")
    expect(page.locator(".entry")).to_have_count(0)
    page.locator(".chapter").last.click()
    expect(page.locator(".entry")).to_contain_text(["Paginate", "subagent", "pages.py"])

    page.get_by_text("At its start").click()
    expect(page.locator(".told pre").first).to_contain_text("Ping search engines")
    press(page, "Hand over")
    expect(page.get_by_role("dialog")).to_contain_text("pages.py")
    page.keyboard.press("Escape")

    press(page, "Correct")
    page.get_by_label("Completed").fill("Only the tags are done")
    press(page, "Save")
    expect(page.get_by_label("Summary").locator("p").first).to_have_text("Only the tags are done")

    [(summary,)] = box.sql("SELECT id FROM session_summaries WHERE session_id = ?", script.id)
    forgetting.forget(box.home, forgetting.plan(box.home, Selection(ids=[str(summary)])).tombstone)
    expect(page.locator(".notice")).to_contain_text("no summary")
    expect(page.locator("main")).to_contain_text("pages.py")


def test_a_session_over_midnight_names_its_days(box, visit):
    script = Script(box.project, start="2026-03-05T23:59:57Z").prompt("Add tags")
    script.read("a.py").edit("a.py").reply("Mind **this**, and **/dist/** too.").store(box)

    page = visit(f"sessions/{script.id}")

    expect(page.locator(".chapter > summary")).to_contain_text("Mar 5, 2026, 23:59 to Mar 6")
    expect(page.locator(".chapter .group")).to_have_text("Friday, March 6, 2026")
    expect(page.locator(".wording").last).to_have_text("Mind this, and **/dist/** too.")


def test_the_context_follows_steps_and_prompts(box, visit):
    sitemap_session(box)
    page = visit("context")
    text = page.locator("pre").last
    expect(text).to_contain_text("Ping search engines")
    assert text.text_content() == context(box, attended=True)
    page.locator(".step p").last.click()
    page.get_by_label("Ping search engines").dblclick()
    expect(text).not_to_contain_text("Ping search engines")
    expect(text).to_contain_text("robots.txt")
    page.get_by_label("Ping search engines").click()
    expect(text).to_contain_text("Ping search engines")

    lesson = "Lesson (decision): The sitemap lists no drafts. When: drafts in the sitemap."
    Script(box.project).on("drafts").prompt("Go on").reply(lesson).store(box)
    page.get_by_label("Try a prompt").fill("Leave drafts out of the sitemap in urls.py")
    told = page.locator(".panel", has_text="At that prompt")
    expect(told.locator("pre")).to_contain_text("lists no drafts")


def test_statistics_and_health_agree_with_the_tables_and_a_rebuild_mends_them(box, visit):
    sitemap_session(box)
    Script(box.root / "shop", start="2019-03-05").prompt("Add a cart").store(box)
    page = visit("statistics")
    expect(page.locator(".tiles .figure")).to_have_text(["2", "2", "2", "0"])
    expect(page.get_by_role("img", name="1 prompt")).to_have_count(2)
    expect(page.locator("tbody tr")).to_have_text(["blog1120", "shop1100"])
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
    expect(page.locator(".check", has_text="Vectors").first).to_contain_text("Not built")

    box.home.events.write_bytes(b"noise" * 1000)
    expect(page.locator(".check", has_text="Tables").first).to_contain_text("At event")
    expect(page.locator(".tiles .figure").first).to_have_text("Unknown")
