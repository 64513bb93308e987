"""Making a new log from all that is left of a damaged one."""

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from memlog import clock, database, problems, workers
from memlog.admin.backups import is_backup
from memlog.capture.pauses import Pauses, requested
from memlog.curation import purging
from memlog.errors import FAILURES, MemlogError
from memlog.events import Event, Forgotten, MemoryRemembered, new_event
from memlog.home import Home
from memlog.log import checksums, losses, migration
from memlog.log.container import INSERT, create_container
from memlog.log.hiding import hidden_now
from memlog.log.rows import Row, to_row
from memlog.log.store import DAMAGE, EventLog
from memlog.projections import updating
from memlog.projections.follower import delete
from memlog.projections.records import all_records, hidden_keys
from memlog.projections.store import open_tables
from memlog.projections.tables import memories, projects

T = TypeVar("T")

_GIVE_UP_AFTER = 200_000  # positions in a row with no event that can be read
_PAGE = 4096
_UNREADABLE = (sqlite3.Error, UnicodeDecodeError)


class Salvaged(NamedTuple):
    events: int  # in the new log, under their old ids
    memories: int  # of those, what only the tables still knew
    lost: list[str]  # the kind of each record that the tables held, and the new log doesn't
    kept: Path  # the folder with the old log and the old tables
    resumed_at: int | None = None  # the end given to a pause whose own was lost
    forgotten: int = 0  # events that were hidden again, since their forget was lost


def salvage(home: Home, backup: Path | None = None) -> Salvaged:
    if not backup and _is_intact(home):
        raise MemlogError(f"{home.events} is intact, and was left as it is. Try `memlog doctor`.")
    if backup and not is_backup(backup):
        raise MemlogError(f"{backup} is not a memlog backup. For an export, use `memlog import`.")
    workers.stop_all(home.create())
    with home.lock("ingest"), home.lock("tables"):
        with home.lock("log"):
            kept = losses.new_folder(home)
            for name in (home.events.name, home.tables.name):
                for path in filter(Path.is_file, (home.path / name, home.path / f"{name}-wal")):
                    shutil.copy2(path, kept)
            tables = [home.tables, *_kept_tables(home, but=kept)]
            salvaged = _replace_log(home, backup, tables, kept)
            notes = [folder / losses.NOTE for folder in losses.folders(home)]
            latest = [t for t in tables if t == home.tables or t.with_name(losses.NOTE).exists()]
            for done in (*notes, home.head, home.purged):
                done.unlink(missing_ok=True)
        with EventLog(home) as log:
            salvaged = salvaged._replace(
                resumed_at=_end_old_pause(log, latest), forgotten=_forget_again(log, latest)
            )
        database.delete(home.tables)
        home.sync.unlink(missing_ok=True)
    for topic in (problems.CAPTURE, DAMAGE, losses.TOPIC):
        problems.clear(home, topic)
    delete(home.chroma)
    updating.update(home, rebuild=True)
    purging.finish(home)
    return salvaged


def _end_old_pause(log: EventLog, tables: list[Path]) -> int | None:
    """Only a resume deletes a pause's file. The next prompt that was recorded shows when."""
    pauses = Pauses(log)
    if not pauses.is_paused or requested(log.home):
        return None
    ours = [] if log.home.sync.exists() else tables  # or the prompts may be another home's
    resume = pauses.lost_resume(at for path in ours for at in _read(path, _prompt_times))
    log.append([to_row(resume)])
    return resume.at


def _prompt_times(db: sqlite3.Connection) -> list[int]:
    """A transcript may date a prompt a little before its hook."""
    return [at - clock.SECOND for (at,) in db.execute("SELECT at FROM user_prompts")]


def _forget_again(log: EventLog, tables: list[Path]) -> int:
    hidden = {key for path in tables for key in _read(path, hidden_keys)}
    if keys := hidden - hidden_now(log).keys() - log.tombstones().in_force.keys:
        log.append([to_row(new_event(Forgotten(keys=tuple(sorted(keys)))))])
    return len(keys)


def _read(tables: Path, query: Callable[[sqlite3.Connection], Iterable[T]]) -> Iterator[T]:
    """As far as they can be read."""
    with suppress(*FAILURES), open_tables(tables) as db:
        yield from query(db)


def _is_intact(home: Home) -> bool:
    with suppress(MemlogError), EventLog(home) as log:
        return not (log.verify() or log.lost() or losses.noted(home))
    return False


def _kept_tables(home: Home, but: Path) -> list[Path]:
    """Not those that an earlier release left as they were through a purge."""
    purged = home.purged.stat().st_mtime if home.purged.exists() else 0
    copies = (folder / home.tables.name for folder in losses.folders(home) if folder != but)
    return [
        copy
        for copy in filter(Path.exists, copies)
        if copy.with_name(losses.LAST_PURGE).exists() or copy.stat().st_mtime > purged
    ]


def _replace_log(home: Home, backup: Path | None, tables: list[Path], kept: Path) -> Salvaged:
    draft = kept / ".draft.db"
    create_container(draft)
    with closing(database.connect(draft)) as db, database.transaction(db):
        # The log goes first, since it knows of purges that the backup doesn't.
        if not _insert(db, _readable_rows(home.events)):
            _insert(db, _rows_behind_a_broken_header(home.events, kept / ".mended.db"))
        _insert(db, _readable_rows(backup.absolute()) if backup else ())
        remembered = _insert(db, chain(*map(_memories_in, tables)))
        keys = {key for (key,) in db.execute("SELECT key FROM events")}
    records = {
        r.key: r.kind for path in tables for r in _read(path, all_records) if r.kind != "summary"
    }
    database.delete_journals(home.events)
    draft.replace(home.events)
    return Salvaged(len(keys), remembered, [records[key] for key in records.keys() - keys], kept)


def _insert(db: sqlite3.Connection, rows: Iterable[Row]) -> int:
    """Counts the new ones. One whose seq is taken waits, or it would take that of the next."""

    def add(row: Row) -> int:
        (last,) = db.execute("SELECT coalesce(max(seq), 0) FROM events").fetchone()
        row = row._replace(seq=row.seq or last + 1)
        return db.execute(INSERT, (*row, checksums.checksum(row))).rowcount

    before, waiting = db.total_changes, []
    for row in rows:
        if not (
            add(row) or db.execute("SELECT 1 FROM events WHERE key = ?", (row.key,)).fetchone()
        ):
            waiting.append(row._replace(seq=0))
    for row in waiting:
        add(row)
    return db.total_changes - before


def _readable_rows(path: Path) -> Iterator[Row]:
    with suppress(*_UNREADABLE), closing(database.connect(path)) as db:
        db.execute("PRAGMA writable_schema = ON")  # lets SQLite read a file that was cut short
        checksums.read_any_bytes(db)
        judged = (migration.judge(db, stored) for stored in _stored_rows(db))
        yield from (row for row, is_sound in judged if is_sound)


def _stored_rows(db: sqlite3.Connection) -> Iterator[sqlite3.Row]:
    """Some of them twice. Past a page that can't be read, it tries one seq after another."""
    with suppress(*_UNREADABLE):
        yield from db.execute("SELECT * FROM events")
        return
    seq = failures = 0
    while failures < _GIVE_UP_AFTER:
        seq, failures = seq + 1, failures + 1
        with suppress(*_UNREADABLE):
            for found in db.execute("SELECT * FROM events WHERE seq = ?", (seq,)):
                failures = 0
                yield found


def _rows_behind_a_broken_header(path: Path, copy: Path) -> Iterator[Row]:
    """The events begin on the second page of every log, so a new log's first page leads to them."""
    if not path.exists():
        return
    create_container(copy)
    first_page = bytearray(copy.read_bytes()[:_PAGE])
    first_page[28:40] = bytes(12)  # its count of pages, and its free pages
    shutil.copyfile(path, copy)
    with copy.open("r+b") as file:
        file.write(first_page)
    yield from _readable_rows(copy)
    database.delete(copy)


def _memories_in(tables: Path) -> Iterator[Row]:
    """No transcript holds a memory, so each is made into the event that gave it its value."""
    with suppress(*FAILURES), open_tables(tables) as db:
        places = {project.id: project.place for project in projects.all_projects(db)}
        for row in memories.matching(db):
            memory = MemoryRemembered(
                name=row["key"],
                tags=tuple(json.loads(row["tags"])),
                **{field: row[field] for field in ("value", "category", "author")},
            )
            place = places.get(row["project_id"])
            event = Event(key=row["event_key"], at=row["at"], agent="memlog", body=memory)
            yield to_row(replace(event, place=place, seq=row["id"], origin="salvage"))
