"""What a person does later counts as later, whatever the clock says."""

import pytest

from memlog import clock
from memlog.curation import correcting, forgetting, organising, purging
from memlog.curation.pausing import set_paused
from memlog.exchange import exporting
from memlog.exchange.importers import importing
from memlog.home import Home
from tests.faults.machine import Session, clock_off_by, forget, messages, records

HOUR, DAY = clock.HOUR, clock.DAY


def carry(source, target):
    file = source.path.with_name("export.jsonl")
    file.write_bytes(b"".join(exporting.export(source)))
    importing.import_paths(target, [file])


def test_a_pause_holds_when_the_clock_goes_back(box, home):
    session = Session(box.project).prompt("Before").spool(home)
    set_paused(home, True)
    with clock_off_by(-HOUR):
        session.prompt("Hush one").spool(home)
    with clock_off_by(-HOUR + clock.MINUTE):
        session.aside("Hush two")
    with clock_off_by(-HOUR + 2 * clock.MINUTE):
        set_paused(home, False)
        session.prompt("After").capture(home).read_in(home)

    assert messages(home) == ["After", "Before"]
    assert box.files_holding("Hush") == []


def test_work_after_a_resume_is_recorded_though_the_clock_is_back_in_the_pause(box, home):
    with clock_off_by(-HOUR):
        set_paused(home, True)
        unheard = Session(box.project).prompt("Hush")
    with clock_off_by(HOUR):
        set_paused(home, False)

    Session(box.project).prompt("After").capture(home).aside("Noted").read_in(home)
    unheard.read_in(home)

    assert messages(home) == ["After", "Noted"]


@pytest.mark.parametrize("purge", [False, True])
def test_a_forgotten_span_spares_what_came_after_it(box, home, purge):
    with clock_off_by(HOUR):
        session = Session(box.project).prompt("Hush").capture(home)
        unread = Session(box.project).prompt("Hush").capture(home).aside("Hush too")
    with clock_off_by(2 * HOUR):
        forget(home, since=clock.now() - DAY)
        if purge:
            purging.purge(home)

    session.prompt("After").capture(home).aside("Noted").read_in(home)
    unread.read_in(home)
    purging.purge(home)
    carry(home, other := Home(box.root / "other"))

    assert messages(home) == messages(other) == ["After", "Noted"]
    assert box.files_holding("Hush") == []


def test_forgetting_the_last_hour_takes_what_a_fast_clock_dated_later(box, home):
    with clock_off_by(DAY):
        Session(box.project).prompt("Hush").capture(home)

    forget(home, since=clock.now() - HOUR)
    assert messages(home) == []
    forgetting.restore(home)
    assert messages(home) == ["Hush"]


@pytest.mark.parametrize("elsewhere", [False, True], ids=["one machine", "two machines"])
def test_the_later_edit_wins_though_its_clock_is_a_day_behind(box, home, elsewhere):
    def edit(home, text):
        (prompt,) = records(home, "prompt")
        correcting.correct(home, prompt.id, text)
        organising.rename_project(home, prompt.project_id, text, str(box.project))

    Session(box.project).prompt("Original").capture(home)
    with clock_off_by(DAY):
        edit(home, "First")
    second = Home(box.root / "other") if elsewhere else home
    carry(home, second)
    edit(second, "Second")
    carry(second, home)

    for each in (home, second):
        assert [(r.text, r.project) for r in records(each, "prompt")] == [("Second", "Second")]
