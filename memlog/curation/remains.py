"""Purging the `damaged-…` folders, whose files can't be trusted to give up a row's bytes.

So the files go. The records that only they held are first written out, since nobody forgot those.
"""

import json
import sqlite3
from collections.abc import Container, Iterator
from contextlib import closing, suppress
from pathlib import Path

from memlog import database, jsonl
from memlog.home import write_atomically
from memlog.log import losses
from memlog.log.rows import Row
from memlog.log.store import EventLog
from memlog.projections.follower import delete

RECORDS = "records.jsonl"
_FIELDS = ("key", "kind", "type", "project", "session_id", "created_at", "title", "text")


def erase(log: EventLog, purge: Row, sessions: Container[str]) -> None:
    """`sessions` have lost something to a purge, which any of their records might repeat."""
    for folder in (each for each in losses.folders(log.home) if _predates(each, log, purge)):
        found = {record["key"]: record for record in _records(folder, log.home.tables.name)}
        known = log.known(found)
        lines = [
            json.dumps(record) + "\n"
            for key, record in found.items()
            if not (key in known or record["session_id"] in sessions or _retells(record))
        ]
        spared = {losses.NOTE, losses.LAST_PURGE}
        if lines:
            write_atomically(folder / RECORDS, "".join(lines).encode())
            spared.add(RECORDS)
        for path in (each for each in folder.iterdir() if each.name not in spared):
            delete(path)
        if lines or (folder / losses.NOTE).exists():
            write_atomically(folder / losses.LAST_PURGE, purge.key.encode())
        else:
            delete(folder)


def _predates(folder: Path, log: EventLog, purge: Row) -> bool:
    """A repair carries old purges out again, which must not cost what it has just kept."""
    if not (mark := folder / losses.LAST_PURGE).exists():
        return True
    done = mark.read_text("ascii", "replace")
    if done and not log.known([done]):  # the log has lost that purge
        return purge.at * 1000 > mark.stat().st_mtime_ns
    return done != purge.key


def _records(folder: Path, tables: str) -> Iterator[dict[str, str]]:
    """As far as they can be read, whichever version made the tables."""
    for _, line in jsonl.lines(folder / RECORDS) if (folder / RECORDS).exists() else ():
        with suppress(ValueError):
            record = jsonl.parse_object(line)
            yield {name: jsonl.text_in(record, name) for name in _FIELDS}
    with suppress(sqlite3.Error), closing(database.connect(folder / tables)) as db:
        db.text_factory = lambda data: data.decode(errors="replace")
        for row in db.execute(f"SELECT {', '.join(_FIELDS)} FROM records"):
            yield {name: str(row[name] or "") for name in _FIELDS}


def _retells(record: dict[str, str]) -> bool:
    return record["kind"] == "summary" or record["type"] == "compaction"
