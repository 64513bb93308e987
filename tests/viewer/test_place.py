"""The dashboard keeps your place, and finds it from any address."""

from playwright.sync_api import expect

from memlog.curation import organising
from tests.scripts import Script
from tests.viewer.dashboard import press, sitemap_session


def top_of(locator):
    return round(locator.bounding_box()["y"])


def test_back_and_a_reload_return_to_the_same_rows_position_and_folds(box, visit):
    script = Script(box.project).prompt("Read it all")
    for number in range(130):
        script.bash(f"cat post{number}.md", f"A walrus, part {number}")
    script.store(box)
    ids = [id_ for (id_,) in box.sql("SELECT id FROM observations ORDER BY at")]

    for view, id_ in (("feed", ids[30]), (f"sessions/{script.id[:8]}", ids[100])):
        page = visit(view)
        expect(page.locator(".entry")).to_have_count(60)
        page.keyboard.press("End")
        row = page.locator(f"[data-id='{id_}']")
        row.click()
        row.get_by_text("Output").click()
        timeline = row.get_by_role("link", name="Timeline")
        timeline.scroll_into_view_if_needed()
        place = top_of(row)
        timeline.click()
        expect(page.locator(".anchor")).to_be_visible()

        for come_back in (page.go_back, page.reload):
            come_back()
            expect(page.locator(".anchor")).to_have_count(0)
            expect(row.locator("pre").last).to_be_in_viewport()
            assert abs(top_of(row) - place) <= 1

    page = visit("search?q=walrus&mode=keyword")
    press(page, "Show more")
    hit = page.locator(".card").nth(50)
    hit.scroll_into_view_if_needed()
    place = top_of(hit)
    hit.click()
    expect(page.locator(".anchor pre mark")).to_be_in_viewport()
    page.go_back()
    expect(hit).to_be_focused()
    assert abs(top_of(hit) - place) <= 1


def test_any_address_leads_to_its_view_or_says_what_is_wrong(box, visit):
    sitemap_session(box)
    Script(box.root / "old-blog").prompt("Add a feed").store(box)
    Script(box.root / "shop").prompt("Add a cart").store(box)
    ids = dict(box.sql("SELECT name, id FROM projects"))
    organising.merge_projects(box.home, "old-blog", "blog")

    for project in ("blog", ids["old-blog"]):
        page = visit(f"feed?type=prompt&project={project}")
        expect(page.get_by_label("Project")).to_have_value(ids["blog"])
        expect(page.locator(".wording")).to_have_text(["Add a feed", "🙂 Add a sitemap"])
    for view, cause in {
        "memories?project=0123456789": "knows no project 0123456789",
        "events/abc": "There is no event abc",
        "sessions/%": "There is no session",
        "records/a/b": "is not an id",
        "constructor": "no such view",
    }.items():
        expect(visit(view).locator(".empty")).to_contain_text(cause)

    page.goto(page.url.partition("#")[0] + "sessions?project=shop")
    expect(page.locator(".card strong")).to_have_text(["Add a cart"])

    page.locator(".card").click()
    press(page, "Forget session")
    press(page.get_by_role("dialog"), "Forget")
    expect(page.locator(".empty")).to_contain_text("Unknown project")
    page.get_by_role("link", name="what can be restored").click()
    expect(page.locator(".card")).to_contain_text("shop")
    press(page, "Restore")
    expect(page.get_by_label("Project")).to_have_value(ids["shop"])
