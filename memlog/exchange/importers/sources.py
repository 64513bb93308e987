"""Importing files: each is told by its content, and given to the reader for it."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from memlog import jsonl
from memlog.agents import registry
from memlog.agents.reader import Cursor
from memlog.capture import enriching, noticing
from memlog.capture.gate import Gate, batches, capture_in_batches
from memlog.errors import MemlogError
from memlog.exchange.importers import claude_mem, claude_memory, claw, databases, ordering
from memlog.jsonl import Tally
from memlog.log import export, migration
from memlog.log.container import is_container
from memlog.log.rows import Row, to_event
from memlog.text import from_system

_STORE_GLOBS = ("claude-mem*.db", "*memory.db")
_EXPORT_GLOB = "**/*.jsonl"
_CLUTTER = (".*", "*.db-wal", "*.db-shm")
_CREDENTIALS = re.compile("auth|cred|token|secret|account", re.IGNORECASE)
UNKNOWN = "not a transcript, an export or a database that memlog knows"


def find_files(paths: Sequence[Path], tally: Tally | None = None) -> list[Path]:
    """The files among `paths`, and what may be read in the folders. The tally gets the rest."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise MemlogError(f"{path} does not exist. Name a transcript, an export or a folder.")
        if not (path.is_file() or path.is_dir()):  # a file is read more than once
            raise MemlogError(f"{path} is a pipe or a device. Save what it gives to a file first.")
        inside = _inside(path, tally or Tally()) if path.is_dir() else [path]
        found += ordering.oldest_first(inside)
    return list(dict.fromkeys(found))


def _inside(folder: Path, tally: Tally) -> Iterator[Path]:
    agents = list(registry.agents())
    globs = {_EXPORT_GLOB, *_STORE_GLOBS, *(g for agent in agents for g in agent.transcript_globs)}
    expected = {file for glob in globs for file in folder.glob(glob)}
    clutter = (*_CLUTTER, *(glob for agent in agents for glob in agent.own_files))
    for file in sorted(filter(Path.is_file, expected.union(folder.rglob("*")))):
        if file in expected or claude_memory.is_memory(file):
            yield file
        elif any(map(file.absolute().match, clutter)):
            continue
        elif _may_be_transcript(file) and registry.reader_of(file):
            yield file
        else:
            tally.unknown_files.append(from_system(str(file)))


def _may_be_transcript(file: Path) -> bool:
    """Agents keep their credentials near their transcripts, and those are never opened."""
    return (
        file.suffix == ".json" and not _CREDENTIALS.search(file.name) and os.access(file, os.R_OK)
    )


def import_file(gate: Gate, path: Path, tally: Tally) -> None:
    """Each importer says whether the file was one of its kind."""
    importers = (claude_memory.read_in, _export, _transcript, _database)  # the last makes a copy
    try:
        if any(importer(gate, path, tally) for importer in importers):
            tally.files += 1
        elif any(jsonl.lines(path)):
            tally.unknown_files.append(from_system(str(path)))
            tally.reject(path, export.CHANGED if export.resembles(path) else UNKNOWN)
    except OSError as error:
        tally.reject(path, error.strerror)
    except sqlite3.Error as error:
        tally.reject(path, error)


def _transcript(gate: Gate, path: Path, tally: Tally) -> bool:
    if agent := registry.reader_of(path):
        for companion in agent.companions(path) if gate.exclusions else ():
            gate.foresee(agent.read_transcript(companion, Cursor(), Tally()))
        capture_in_batches(gate, noticing.read_watchfully(agent, path, Cursor(), tally), tally)
        enriching.mark_done(gate.log.home)
    return bool(agent)


def _database(gate: Gate, path: Path, tally: Tally) -> bool:
    if not databases.is_database(path):
        return False
    with databases.snapshot(path) as db:
        if claude_mem.recognises(db):
            capture_in_batches(gate, claude_mem.read(db, gate.redactor, tally), tally)
        elif claw.recognises(db):
            claw.read_in(gate, db, tally)
        elif is_container(db):
            _import_rows(gate, _sound_rows(db, path, tally), tally)
        else:
            return False
    return True


def _sound_rows(db: sqlite3.Connection, path: Path, tally: Tally) -> Iterator[Row]:
    for row, is_sound in migration.judged(db):
        if is_sound:
            yield row
        else:
            tally.reject(f"{path}, event {row.seq}", "it is damaged")


def _export(gate: Gate, path: Path, tally: Tally) -> bool:
    if is_export := any(export.is_header(line) for _, line in islice(jsonl.lines(path), 1)):
        _import_rows(gate, _exported_rows(path, tally), tally)
    return is_export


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
            row = export.from_line(line)
        except (ValueError, RecursionError) as error:
            if not export.is_header(line):
                tally.reject(f"{path}, byte {offset}", error)
            continue
        try:
            to_event(row)
        except ValueError as error:  # it is stored all the same, since a newer memlog may read it
            tally.skip(row.type, str(error))
        yield row
