"""Importing files: each is told by its content, and given to the reader for it."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memlog import jsonl
from memlog.agents.reader import Cursor
from memlog.agents.registry import READERS
from memlog.capture.gate import Gate, batches, capture_in_batches
from memlog.errors import MemlogError
from memlog.importers import claude_mem, claw, databases
from memlog.jsonl import Json, Tally
from memlog.log import export
from memlog.log.container import is_container
from memlog.log.rows import Row

_RECORDS_TO_SNIFF = 20
_IN_FOLDERS = ("**/*.jsonl", "**/session-*.json", "claude-mem*.db", "*memory.db")
_UNKNOWN = "not a transcript, an export or a database that memlog knows"


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The files among `paths`, and the transcripts and databases in the folders.

    Oldest first, so that history which a fork copied goes to the session that made it.
    """
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise MemlogError(f"{path} does not exist. Name a transcript, an export or a folder.")
        inside = [f for glob in _IN_FOLDERS for f in path.glob(glob)] if path.is_dir() else [path]
        found += sorted((file for file in inside if not file.is_dir()), key=_beginning)
    return list(dict.fromkeys(found))


def import_file(gate: Gate, path: Path, tally: Tally) -> None:
    try:
        if databases.is_database(path):
            _import_database(gate, path, tally)
        elif importer := _importer(path):
            tally.files += 1
            importer(gate, path, tally)
        elif any(jsonl.lines(path)):
            tally.reject(path, _UNKNOWN)
    except OSError as error:
        tally.reject(path, error.strerror)
    except sqlite3.Error as error:
        tally.reject(path, error)


def _importer(path: Path) -> Callable[[Gate, Path, Tally], object] | None:
    if any(export.is_header(line) for _, line in islice(jsonl.lines(path), 1)):
        return _import_export
    for record in _first_records(path):
        for reader in READERS.values():
            if reader.recognises(record):
                read = reader.read_transcript
                return lambda gate, path, tally: capture_in_batches(
                    gate, read(path, Cursor(), tally), tally
                )
    return None


def _import_database(gate: Gate, path: Path, tally: Tally) -> None:
    with databases.snapshot(path) as db:
        if claude_mem.recognises(db):
            capture_in_batches(gate, claude_mem.read(db, gate.redactor, tally), tally)
        elif claw.recognises(db):
            claw.read_in(gate, db, tally)
        elif is_container(db):
            db.text_factory = str
            _import_rows(gate, map(Row._make, db.execute("SELECT * FROM events")), tally)
        else:
            tally.reject(path, _UNKNOWN)
            return
    tally.files += 1


def _import_export(gate: Gate, path: Path, tally: Tally) -> None:
    _import_rows(gate, _exported_rows(path, tally), tally)


def _import_rows(gate: Gate, rows: Iterable[Row], tally: Tally) -> None:
    first_of_session: dict[str, Row] = {}
    for batch in batches(rows):
        tally.events += len(batch)
        tally.new += gate.receive(batch)
        for row in batch:
            if row.payload:
                first_of_session.setdefault(row.session, row._replace(payload="{}"))
    stored = gate.log.known(row.key for row in first_of_session.values())
    gate.start_sessions(row for row in first_of_session.values() if row.key in stored)


def _exported_rows(path: Path, tally: Tally) -> Iterator[Row]:
    for offset, line in jsonl.lines(path):
        try:
            yield export.from_line(line)
        except (ValueError, RecursionError) as error:
            if not export.is_header(line):
                tally.reject(f"{path}, byte {offset}", error)


def _first_records(path: Path) -> Iterator[Json]:
    if path.suffix == ".json":  # one record, over many lines
        with suppress(ValueError):
            yield jsonl.parse_object(path.read_bytes())
    for _, line in islice(jsonl.lines(path), _RECORDS_TO_SNIFF):
        try:
            yield jsonl.parse_object(line)
        except ValueError:
            continue


def _beginning(path: Path) -> tuple[str, Path]:
    try:
        times = (jsonl.text_in(record, "timestamp") for record in _first_records(path))
        return next(filter(None, times), ""), path
    except OSError:
        return "", path
