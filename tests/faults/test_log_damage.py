"""Damage to the log costs what it hit and no more, and is never called intact."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from memlog import MemoryStore, clock, database
from memlog.admin import backups, doctor, replaying, salvaging
from memlog.admin.status import status
from memlog.curation import forgetting, purging
from memlog.curation.pausing import set_paused
from memlog.errors import MemlogError
from memlog.exchange import exporting
from memlog.log.store import EventLog
from tests.faults.harming import HEALED, REPORTED, Victim
from tests.faults.machine import Session, clock_off_by, forget, messages, records
from tests.sandbox import CHECKOUT
from tests.scripts import Script


def overwrite(path, text, byte):
    data = bytearray(path.read_bytes())
    data[data.index(text) + 1] = byte
    path.write_bytes(data)


def verdict(home, check="log", fix=False):
    return doctor.examine(home, only=[check], fix=fix)[0]


@pytest.mark.parametrize("byte", [0xFF, 0x00, ord("x")])
def test_one_bad_byte_costs_one_event(box, home, byte):
    script = Script(box.project).prompt("Keep").prompt("Drop").prompt("Zebra").store(box)
    backups.back_up(home, backup := box.root / "backup.db")
    good = backup.read_bytes()
    overwrite(home.events, b"Zebra", byte)

    assert verdict(home).level == "error"
    assert "1 damaged event (#4)" in verdict(home).message
    with pytest.raises(MemlogError, match="1 event that the log lacks"):
        backups.back_up(home, backup)
    assert backup.read_bytes() == good
    assert backups.back_up(home, box.root / "new.db") == (3, [4])
    assert len(list(exporting.export(home))) == 1 + 3
    replaying.replay(home, ["tables", "keyword"])
    assert status(home).projections["keyword"].lag == 0
    forget(home, matching="Drop")
    purging.purge(home)
    assert messages(home) == ["Keep"]
    assert box.files_holding("Drop") == box.files_holding('bra"') == []

    if byte:
        salvaging.salvage(home, backup)
    else:
        salvaging.salvage(home)
        script.store(box)
    assert messages(home) == ["Keep", "Zebra"]
    assert box.files_holding("Drop") == []
    assert verdict(home).level == "warning"  # of the folder with the old files


def test_a_damaged_event_can_be_forgotten_and_a_damaged_pause_holds(box, home):
    Script(box.project).prompt("Zebra").store(box)
    set_paused(home, True)
    overwrite(home.events, b"Zebra", 0xFF)
    overwrite(home.events, b"capture_paused", 0xFF)

    forget(home, ids=["2"])
    Session(box.project).prompt("Hush").capture(home)

    assert messages(home) == []


def test_a_purge_erases_what_the_tables_still_had_of_a_damaged_event(box, home):
    Script(box.project).prompt("Feed the zebra").store(box)
    Script(box.project).prompt("Drop").store(box)
    forget(home, matching="Drop")
    overwrite(home.events, b"Feed", 0xFF)
    assert verdict(home).level == "error"

    purging.purge(home)

    assert box.files_holding("zebra") == []


def test_a_damaged_memory_outlasts_a_rebuild(box, home):
    MemoryStore().remember("animal", "Zebra")
    overwrite(home.events, b"Zebra", 0xFF)

    replaying.replay(home, ["tables"])
    salvaging.salvage(home)

    assert [memory.text for memory in records(home, "memory")] == ["Zebra"]


def test_a_damaged_restore_stops_a_purge(box, home):
    Script(box.project).prompt("Zebra").store(box)
    forget(home, matching="Zebra")
    forgetting.restore(home)
    overwrite(home.events, b'"tombstones"', 0xFF)

    with pytest.raises(MemlogError, match="salvage"):
        purging.purge(home)


def test_a_backup_that_went_another_way_keeps_its_ids_and_ends_no_pause(box, home):
    Script(box.project).prompt("One").store(box)
    backups.back_up(home, box.root / "early.db")
    for paused in (True, False):
        set_paused(home, paused)
    Script(box.project).prompt("Two").store(box)
    ids = [record.id for record in records(home, "prompt")]
    backups.back_up(home, box.root / "late.db")
    shutil.copy(box.root / "early.db", home.events)
    for paused in (True, False, True):
        set_paused(home, paused)

    salvaging.salvage(home, box.root / "late.db")

    assert [record.id for record in records(home, "prompt")] == ids
    assert status(home).paused


def test_damage_from_before_the_migration_is_still_known_after_it(home):
    shutil.copy(CHECKOUT / "fixtures/format-1/events.db", home.create().events)
    overwrite(home.events, b"Carts expire", 0xFF)

    assert "1 damaged event" in verdict(home).message


def test_a_log_whose_first_page_is_gone_is_salvaged_whole(box, home):
    Script(box.project).prompt("One").prompt("Two").store(box)
    with home.events.open("r+b") as file:
        file.write(bytes(4096))

    assert salvaging.salvage(home).lost == []
    assert messages(home) == ["One", "Two"]


def test_a_wrong_rowid_costs_no_other_event(box, home):
    Script(box.project).prompt("One").prompt("Two").store(box)
    data = bytearray(home.events.read_bytes())
    first_cell = 4096 + int.from_bytes(data[4096 + 8 : 4096 + 10])
    data[data.index(1, first_cell + 1 + (data[first_cell] > 127))] = 0x7F
    home.events.write_bytes(data)

    salvaging.salvage(home)

    assert messages(home) == ["One", "Two"]


def test_an_emptied_log_leaves_the_tables_and_gets_its_memories_back(box, home):
    Script(box.project).prompt("The only copy").store(box)
    MemoryStore().remember("db-host", "db.example.net")
    home.events.write_bytes(b"")

    told = box.run("salvage", "--yes").stdout

    assert "1 memory came back" in told
    assert "lacks 1 record that the old tables hold (prompt: 1)" in told
    assert [memory.text for memory in records(home, "memory")] == ["db.example.net"]
    with closing(sqlite3.connect(next(home.path.glob("damaged-*/memlog.db")))) as db:
        assert db.execute("SELECT content FROM user_prompts").fetchall() == [("The only copy",)]


@pytest.mark.parametrize("first", ["read", "write"])
def test_a_truncated_wal_is_counted_and_the_tables_are_kept(box, home, first):
    session = Session(box.project).prompt("Safe").capture(home)
    with EventLog(home):  # while it is open, what follows stays in the WAL
        session.prompt("Lost one").prompt("Lost two").capture(home)
        assert len(messages(home)) == 3
        crashed = type(home)(shutil.copytree(home.path, box.root / "crashed"))
    wal = crashed.path / "events.db-wal"
    wal.write_bytes(wal.read_bytes()[:2000])

    assert "lost 2 events" in status(crashed).problems["lost"]
    if first == "read":
        assert messages(crashed) == ["Safe"]
    Session(box.project).prompt("A").prompt("B").prompt("C").capture(crashed)

    assert messages(crashed) == ["A", "B", "C", "Safe"]
    assert "lost 2 events" in verdict(crashed).message
    (kept,) = crashed.path.glob("damaged-*")
    assert b"Lost two" in (kept / "memlog.db").read_bytes()
    shutil.rmtree(kept)
    assert verdict(crashed).level == "ok"


def test_a_scan_does_not_erase_what_a_salvage_needs(box, home):
    Session(box.project).prompt("Log in with zanzibar").capture(home)
    backups.back_up(home, backup := box.root / "backup.db")
    MemoryStore().remember("host", "db.example.net")
    database.delete(home.events)
    shutil.copy(backup, home.events)
    box.configure(REDACT_PATTERNS=["zanz.bar"])

    assert "must wait" in box.run("scan", "--yes", check=False).stderr
    box.run("salvage", "--yes")
    box.run("scan", "--yes")

    assert MemoryStore().recall("host").value == "db.example.net"
    assert box.files_holding("zanzibar") == []


def test_the_doctor_finds_a_changed_letter_in_the_tables_and_mends_it(box, home):
    Script(box.project).prompt("Zebra").store(box)
    home.tables.write_bytes(home.tables.read_bytes().replace(b"Zebra", b"Zxbra"))

    assert "differs from a rebuild" in verdict(home, "tables").message
    assert verdict(home, "tables", fix=True).level == "ok"
    assert messages(home) == ["Zebra"]


def test_a_backup_onto_a_loop_of_links_is_refused_in_words(box):
    (box.root / "loop").symlink_to("loop")

    assert "symbolic links" in box.run("backup", box.root / "loop", check=False).stderr


def test_a_backup_onto_a_link_goes_where_that_leads(box, home):
    (box.root / "link").symlink_to(box.root / "elsewhere.db")

    box.run("backup", box.root / "link")

    assert (box.root / "link").is_symlink()
    assert (box.root / "elsewhere.db").stat().st_size


def test_no_random_harm_is_silent_or_beyond_its_cure(box):
    """`python -m benchmarks.damage` is the long form."""
    trials = list(Victim(box).trials(16))

    assert {outcome for *_, outcome in trials} == {HEALED, REPORTED}, trials


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_backup_brings_back_no_pause_that_has_ended(box, home, by_hand):
    with clock_off_by(-clock.MINUTE):
        set_paused(home, True)
        unheard = Session(box.project).prompt("Hush")
    backups.back_up(home, backup := box.root / "backup.db")
    set_paused(home, False)
    since = Session(box.project).prompt("Since").capture(home)
    assert messages(home) == ["Since"]
    Session(box.project).prompt("Spooled").spool(home)

    database.delete(home.events)
    if by_hand:
        shutil.copy(backup, home.events)
    else:
        assert "end of a pause" in box.run("salvage", "--backup", backup, "--yes").stdout
        since.prompt("More").read_in(home)
    unheard.read_in(home)

    assert messages(home) == (["Spooled"] if by_hand else ["More", "Since", "Spooled"])


def test_a_backup_brings_back_nothing_that_was_forgotten_since(box, home):
    Script(box.project).prompt("Keep").prompt("Drop").store(box)
    backups.back_up(home, backup := box.root / "backup.db")
    forget(home, matching="Drop")
    database.delete(home.events)

    assert salvaging.salvage(home, backup).forgotten == 1
    assert messages(home) == ["Keep"]


def test_a_purge_reaches_what_a_salvage_kept(box, home):
    Script(box.project).prompt("Zebra").prompt("Yak").store(box)
    with home.events.open("r+b") as file:
        file.write(bytes(4096))
    kept = salvaging.salvage(home).kept
    shutil.copy(home.events, home.migrated)  # as a migration leaves it that is killed at its end

    forget(home, matching="Zebra")
    purging.purge(home)

    assert (box.files_holding("Zebra"), kept.exists(), messages(home)) == ([], False, ["Yak"])


def test_a_purge_spares_the_records_that_only_a_repair_kept(box, home):
    Script(box.project).prompt("Zebra").prompt("Yak").store(box)
    backups.back_up(home, box.root / "backup.db")
    Script(box.project).prompt("The only copy").store(box)
    shutil.copy(box.root / "backup.db", home.events)
    forget(home, matching="Zebra")
    with pytest.raises(MemlogError, match="salvage"):
        purging.purge(home)
    salvaging.salvage(home)

    for word in ("Zebra", "Yak"):
        forget(home, matching=word)
        purging.purge(home)

        assert box.files_holding(word) == []
        assert {path.name for path in box.files_holding("The only copy")} == {"records.jsonl"}
    assert "records.jsonl" in purging.out_of_reach(home)


def test_a_purge_from_before_the_damage_costs_a_salvage_nothing(box, home):
    Script(box.project).prompt("Zebra").prompt("Yak").store(box)
    for word in ("Zebra", "Yak"):
        backups.back_up(home, box.root / f"before-{word}.db")
        forget(home, matching=word)
        purging.purge(home)
    MemoryStore().remember("db-host", "db.example.net")
    shutil.copy(box.root / "before-Yak.db", home.events)
    purging.finish(home)  # as the worker does when it starts

    salvaged = salvaging.salvage(home)

    assert (salvaged.memories, messages(home)) == (1, [])
    assert (salvaged.kept / "events.db").exists()
