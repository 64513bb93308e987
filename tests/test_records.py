from memlog import MemoryStore, clock
from memlog.curation import correcting
from tests.scripts import Script


def test_file_tells_which_sessions_touched_it_and_why(box):
    Script(box.project).prompt("Add rate limiting to the API").edit("api/app.py").store(box)
    Script(box.project).prompt("Explain the routes").prompt("yes").read("api/app.py").edit(
        "app.py"
    ).store(box)

    visits = box.json("file", "api/app.py")["results"]

    assert [(visit["modified"], visit["reasons"]) for visit in visits] == [
        (False, ["Explain the routes"]),
        (True, ["Add rate limiting to the API"]),
    ]
    assert len(box.json("file", box.project / "app.py")["results"]) == 1


def test_timeline_and_show_tell_what_happened_around_a_record(box):
    Script(box.project).prompt("Go").read("a.py").bash(
        "make", "\x1b[31mbuilt\x1b]0;title\x07"
    ).reply("Built.").store(box)
    ids = [id_ for (id_,) in box.sql("SELECT id FROM records WHERE kind != 'summary' ORDER BY at")]

    around = box.json("timeline", ids[2], "--before", 1)["results"]

    assert [record["id"] for record in around] == ids[1:]
    assert "    built\n" in box.run("show", ids[2]).stdout
    assert "no record 999" in box.run("show", 999, check=False).stderr


def test_a_memory_is_corrected_even_if_its_clock_ran_ahead(box, monkeypatch):
    with monkeypatch.context() as patch:
        ahead = clock.now() + clock.HOUR
        patch.setattr(clock, "now", lambda: ahead)
        entry = MemoryStore().remember("db", "old")

    assert correcting.correct(box.home, entry.id, "new").text == "new"
