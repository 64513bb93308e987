from playwright.sync_api import expect

from memlog.curation import correcting
from memlog.memories import MemoryStore
from tests.scripts import Script
from tests.viewer.dashboard import distil


def shown_ids(page):
    return page.locator(".entry").evaluate_all("rows => rows.map(row => Number(row.dataset.id))")


def test_a_session_appears_as_it_happens_and_a_rewritten_note_changes_in_place(box, visit):
    page = visit("feed")
    expect(page.locator(".empty")).to_contain_text("memlog install")

    script = Script(box.project).prompt("Add a sitemap").edit("sitemap.py")
    script.fire(box)

    note = page.locator("[data-kind=observation]")
    expect(note).to_contain_text("sitemap.py")
    expect(page.locator("[data-kind=prompt]")).to_contain_text("Add a sitemap")
    expect(page.locator("[data-kind=summary]")).to_have_count(1)
    expect(page.locator("#project")).to_contain_text("blog")
    before = shown_ids(page)

    distil(box, "Crawlers get a list of posts")

    expect(note).to_contain_text("Crawlers get a list of posts")
    assert shown_ids(page) == before

    working = visit("sessions").locator(".working .card")
    expect(working).to_contain_text(["sitemap.py"])
    box.hook(script.end().payloads[-1])
    expect(working).to_have_count(0)


def test_scrolling_reaches_every_record_once_and_filters_agree_with_the_tables(box, visit):
    script = Script(box.project).prompt("Read it all")
    for number in range(130):
        script.read(f"post{number}.md")
    script.store(box)
    Script(box.root / "shop").prompt("Add a cart").store(box)
    page = visit("feed")

    for count in (60, 120):
        expect(page.locator(".entry")).to_have_count(count)
        page.keyboard.press("End")
    everything = [id_ for (id_,) in box.sql("SELECT id FROM records")]
    expect(page.locator(".entry")).to_have_count(len(everything))
    assert sorted(shown_ids(page)) == sorted(everything)

    page.get_by_role("link", name="Prompts").click()
    expect(page.locator(".wording")).to_have_text(["Add a cart", "Read it all"])
    page.get_by_label("Project").select_option(label="shop")
    page.reload()
    expect(page.locator(".wording")).to_have_text(["Add a cart"])


def test_recorded_text_stays_text_in_every_view_of_a_narrow_window(box, visit):
    markup = "<img src=x onerror=alert(1)><b>bold</b> [link](x) " + "w" * 80
    script = Script(box.project).prompt(markup).bash("cat page.html", markup)
    script.edit("page.html", "old", markup).reply(f"Next steps:\n1. Remove {markup}").store(box)
    correcting.correct(box.home, *box.sql("SELECT id FROM session_summaries")[0], markup)
    memories = MemoryStore.in_home(box.home)
    for key in ("<b>key</b>", "<b>gone</b>"):
        memories.remember(key, markup)
    memories.forget("<b>gone</b>")
    [(call,)] = box.sql("SELECT id FROM observations WHERE action = 'run'")
    page = visit()
    page.set_viewport_size({"width": 360, "height": 700})

    views = ("feed", "sessions", f"sessions/{script.id}", f"records/{call}", f"events/{call}")
    for view in (*views, "search?q=onerror&mode=keyword", "context", "memories", "forgotten"):
        page.locator("main").evaluate("main => main.replaceChildren()")
        visit(view)
        expect(page.locator("main")).to_contain_text("<img src=x")
        assert page.locator("main :is(img, b, [href=x])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    expect(visit("search?q=onerror&mode=keyword").locator(".card").first).to_be_in_viewport()
