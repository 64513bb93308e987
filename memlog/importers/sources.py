"""Importing files: each is told by its content, and given to the reader for it."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from memlog import jsonl
from memlog.agents import registry
from memlog.agents.reader import Cursor, first_records
from memlog.capture.gate import Gate, batches, capture_in_batches
from memlog.errors import MemlogError
from memlog.importers import claude_mem, claw, databases
from memlog.jsonl import Tally
from memlog.log import export
from memlog.log.container import is_container
from memlog.log.rows import Row

_STORE_GLOBS = ("claude-mem*.db", "*memory.db")
_EXPORT_GLOB = "**/*.jsonl"
_UNKNOWN = "not a transcript, an export or a database that memlog knows"


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The files among `paths`, and the transcripts and databases in the folders.

    Oldest first, so that history which a fork copied goes to the session that made it.
    """
    globs = {_EXPORT_GLOB, *_STORE_GLOBS}
    globs.update(glob for agent in registry.agents() for glob in agent.transcript_globs)
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise MemlogError(f"{path} does not exist. Name a transcript, an export or a folder.")
        inside = {file for glob in globs for file in path.glob(glob)} if path.is_dir() else {path}
        found += sorted((file for file in inside if not file.is_dir()), key=_beginning)
    return list(dict.fromkeys(found))


def import_file(gate: Gate, path: Path, tally: Tally) -> None:
    """Each importer says whether the file was one of its kind."""
    try:
        if any(importer(gate, path, tally) for importer in (_database, _export, _transcript)):
            tally.files += 1
        elif any(jsonl.lines(path)):
            tally.reject(path, _UNKNOWN)
    except OSError as error:
        tally.reject(path, error.strerror)
    except sqlite3.Error as error:
        tally.reject(path, error)


def _transcript(gate: Gate, path: Path, tally: Tally) -> bool:
    # From the last, because Claude Code's records are the least distinctive.
    for agent in reversed([*registry.agents()]):
        if agent.recognises(path):
            capture_in_batches(gate, agent.read_transcript(path, Cursor(), tally), tally)
            return True
    return False


def _database(gate: Gate, path: Path, tally: Tally) -> bool:
    if not databases.is_database(path):
        return False
    with databases.snapshot(path) as db:
        if claude_mem.recognises(db):
            capture_in_batches(gate, claude_mem.read(db, gate.redactor, tally), tally)
        elif claw.recognises(db):
            claw.read_in(gate, db, tally)
        elif is_container(db):
            db.text_factory = str
            _import_rows(gate, map(Row._make, db.execute("SELECT * FROM events")), tally)
        else:
            return False
    return True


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
            yield export.from_line(line)
        except (ValueError, RecursionError) as error:
            if not export.is_header(line):
                tally.reject(f"{path}, byte {offset}", error)


def _beginning(path: Path) -> tuple[str, Path]:
    try:
        times = (jsonl.text_in(record, "timestamp") for record in first_records(path))
        return next(filter(None, times), ""), path
    except OSError:
        return "", path
