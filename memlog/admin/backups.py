"""Copying the log."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from memlog import database
from memlog.capture.ingest import ingest
from memlog.errors import FAILURES, MemlogError
from memlog.home import Home
from memlog.log import checksums, migration
from memlog.log.container import APPLICATION_ID, LogDamaged, flaw_in
from memlog.log.store import EventLog
from memlog.text import counted


class Backup(NamedTuple):
    events: int
    damaged: list[int]  # the seqs of those that were damaged in the log already


def back_up(home: Home, file: Path) -> Backup:
    """An earlier backup of that name gives way only to a verified copy that holds all it did."""
    _refuse_unfit(home, file.absolute())
    file = Path(os.path.realpath(file))  # or the copy would take the place of a link
    with suppress(*FAILURES):
        ingest(home)
    draft = file.with_name(f".{file.name}.draft")
    try:
        with EventLog(home) as log:
            damaged = log.verify()
            database.delete(draft)
            log.copy_to(draft)
        with closing(database.connect(draft)) as copy:
            checksums.read_any_bytes(copy)
            if flaw_in(copy) or checksums.damaged(copy) != damaged:
                raise LogDamaged(home, f"or else the disk of {file} is, since the copy differs")
            keys = {row.key for row, sound in checksums.judged(copy) if sound}
        if only_there := _keys_in(file) - keys:
            raise MemlogError(
                f"{file} holds {counted(len(only_there), 'event')} that the log lacks, and was "
                f"left as it is. Run `memlog salvage --backup {file}`, or choose another name."
            )
        draft.replace(file)
    finally:
        database.delete(draft)
    return Backup(len(keys), damaged)


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)


def _refuse_unfit(home: Home, file: Path) -> None:
    with suppress(FileNotFoundError):
        file.stat()  # which says what is wrong with a path, such as a loop of links
    if Path(os.path.realpath(file)).is_relative_to(os.path.realpath(home.path)):
        raise MemlogError(f"{file} is inside the memory's own folder. Choose a place outside it.")
    if (file.exists() and not file.is_file()) or not file.parent.is_dir():
        raise MemlogError(f"Can't write {file}. Name a file in a folder that exists.")
    if file.exists() and file.stat().st_size and not is_backup(file):
        raise MemlogError(f"{file} exists, and is not a memlog backup. Choose another name.")


def _keys_in(backup: Path) -> set[str]:
    """As far as it can be read."""
    keys = set()
    with suppress(sqlite3.Error, UnicodeDecodeError), closing(database.connect(backup)) as db:
        for row, sound in migration.judged(db):
            if sound:
                keys.add(row.key)
    return keys
