"""Copying the log, and making a new one when it is damaged."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from memlog import database, problems, workers
from memlog.capture.ingest import ingest
from memlog.errors import FAILURES, MemlogError
from memlog.home import Home
from memlog.log.container import APPLICATION_ID, create_container
from memlog.log.export import from_line, to_line
from memlog.log.rows import Row
from memlog.log.store import INSERT, EventLog
from memlog.projections import updating
from memlog.projections.store import open_tables

_GIVE_UP_AFTER = 200_000  # unreadable positions in a row, where the end can't be read either


def back_up(home: Home, file: Path) -> int:
    """Returns the number of events. An earlier backup of that name is replaced only at the end."""
    file = file.absolute()
    if file.resolve().is_relative_to(home.path.resolve()):
        raise MemlogError(f"{file} is inside the memory's own folder. Choose a place outside it.")
    if file.is_dir() or not file.parent.is_dir():
        raise MemlogError(f"Can't write {file}. Name a file in a folder that exists.")
    if file.exists() and file.stat().st_size and not _is_log(file):
        raise MemlogError(f"{file} exists, and is not a memlog backup. Choose another name.")
    with suppress(*FAILURES):
        ingest(home)
    draft = file.with_name(f".{file.name}.draft")
    try:
        with EventLog(home) as log:
            log.verify()  # or a damaged log would replace a good backup
            log.copy_to(draft)
            count = log.count()
        draft.replace(file)
    finally:
        database.delete(draft)
    return count


class Salvaged(NamedTuple):
    events: int  # in the new log, under their old ids
    lost: int  # records that the tables held
    kept: Path | None  # the old log


def salvage(home: Home, backup: Path | None = None) -> Salvaged:
    if not backup and _is_intact(home):
        raise MemlogError(f"{home.events} is intact, and was left as it is. Try `memlog doctor`.")
    if backup and not _is_log(backup):
        raise MemlogError(f"{backup} is not a memlog backup. For an export, use `memlog import`.")
    workers.stop_all(home.create())
    kept = home.path / f"damaged-{time.strftime('%Y%m%d-%H%M%S')}"
    workshop = Home(home.path / ".salvage")
    shutil.rmtree(workshop.path, ignore_errors=True)
    with home.lock("log"):
        kept.mkdir(mode=0o700)
        for path in home.path.glob("events.db*"):
            shutil.copy2(path, kept)
        create_container(workshop.create().events)
        with closing(database.connect(workshop.events)) as db, database.transaction(db):
            # The log goes first, since it knows of purges that the backup doesn't.
            for source in filter(None, (home.events, backup and backup.absolute())):
                for row in _readable_rows(source):
                    _insert(db, row)
            seqs = {seq for (seq,) in db.execute("SELECT seq FROM events")}
        lost = _record_ids(home) - seqs
        database.delete(home.events)
        workshop.events.replace(home.events)
    shutil.rmtree(workshop.path)
    home.purged.unlink(missing_ok=True)
    problems.clear(home, problems.CAPTURE)
    updating.update(home, rebuild=True)
    shutil.rmtree(home.chroma, ignore_errors=True)
    if not any(kept.iterdir()):
        kept.rmdir()
    return Salvaged(len(seqs), len(lost), kept if kept.exists() else None)


def _is_intact(home: Home) -> bool:
    with suppress(MemlogError), EventLog(home) as log:
        log.verify()
        return True
    return False


def _record_ids(home: Home) -> set[int]:
    with suppress(MemlogError), open_tables(home.tables) as db:
        return {id_ for (id_,) in db.execute("SELECT id FROM records")}
    return set()


def _insert(db: sqlite3.Connection, row: Row) -> None:
    """Under its own seq, unless another event has that."""
    if not db.execute(INSERT, row).rowcount:
        db.execute(INSERT, (None, *row[1:]))


def _readable_rows(path: Path) -> Iterator[Row]:
    """Steps over pages that can't be read."""
    with suppress(sqlite3.Error), closing(database.connect(path)) as db:
        db.execute("PRAGMA writable_schema = ON")  # lets SQLite read a file that was cut short
        db.execute("SELECT 1 FROM sqlite_master")
        start, failures = 1, 0
        while failures < _GIVE_UP_AFTER:
            try:
                found = db.execute(
                    "SELECT * FROM events WHERE seq >= ? LIMIT 1", (start,)
                ).fetchone()
            except sqlite3.Error:
                start, failures = start + 1, failures + 1
                continue
            if not found:
                return
            start, failures = max(start, found["seq"]) + 1, 0
            with suppress(ValueError, AttributeError):  # noise that SQLite took for a row
                yield from_line(msgspec.json.encode(to_line(Row._make(found))))


def _is_log(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)
