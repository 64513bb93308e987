from memlog import clock
from tests.scripts import Script
from tests.search.asking import ask, titles


def test_a_record_gains_from_its_session(box):
    about = (
        Script(box.project).prompt("Plan the sitemap").reply("Fine").prompt("Gzip it").store(box)
    )
    Script(box.project).prompt("Plan the backup").reply("Fine").prompt("Gzip it").store(box)

    hits = ask(box, "gzip the sitemap", types=("prompt",)).results

    assert next(hit.session_id for hit in hits if hit.title == "Gzip it") == about.id


def test_an_answer_gains_from_its_question(box):
    script = Script(box.project).prompt("Which port does staging use?").reply("Port 81")
    script.prompt("Thanks").reply("Port 82").store(box)

    found = titles(box, "staging port")

    assert found.index("Port 81") < found.index("Port 82")


def test_a_date_in_the_query_favours_records_of_that_time(box):
    for start in ("2026-03-10", "2026-05-10"):
        Script(box.project, start=start).prompt("Rotate the keys").store(box)

    def first(text):
        return ask(box, text).results[0].created_at[:7]

    assert first("keys in March") == first("keys 2026-03-10") == first("keys 9 Mar") == "2026-03"
    assert first("keys march") == "2026-05"


def test_by_session_fills_its_limit_beside_a_session_that_has_all_the_best_records(box):
    for number in range(3):
        Script(box.project).prompt(f"Some day we might want a cache, number {number}").store(box)
    busy = Script(box.project)
    for number in range(400):
        busy.prompt(f"cache cache {number}")
    busy.store(box)

    for text in ("cache", ""):
        hits = ask(box, text, by_session=True, limit=4).results
        assert len({hit.session_id for hit in hits}) == 4


def test_filters_narrow_and_pages_follow_each_other(box):
    old = Script(box.project, start="2026-01-01").prompt("Choose a database")
    old.plan("Use SQLite as the database").edit("database.py").store(box)
    Script(box.project, start="2026-02-01").prompt("Back the database up").store(box)
    since = clock.from_iso("2026-01-15")

    assert {hit.type for hit in ask(box, "database", types=("decision",)).results} == {"decision"}
    assert [hit.kind for hit in ask(box, "database", file="database.py").results] == ["observation"]
    assert set(titles(box, "database", since=since)) == {"Back the database up"}
    assert titles(box, "database", agent="codex") == []
    pages = [ask(box, "database", limit=2, offset=offset).results for offset in (0, 2)]
    assert pages[0] + pages[1] == ask(box, "database", limit=4).results


def test_ordering_by_date_reaches_past_the_best_matches(box):
    script = Script(box.project).prompt("First we deploy the whole thing to the old staging host")
    for number in range(320):
        script.prompt(f"deploy {number}")
    script.prompt("Last we deploy the whole thing to the new production host").store(box)

    ends = [titles(box, "deploy", order=o, types=("prompt",))[0] for o in ("oldest", "newest")]

    assert [title.split()[0] for title in ends] == ["First", "Last"]
