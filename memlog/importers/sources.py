"""Importing files: each is told by its content, and given to the reader for it."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memlog import jsonl
from memlog.agents import registry
from memlog.agents.agent import Agent
from memlog.agents.reader import Cursor, first_records
from memlog.capture import enriching
from memlog.capture.gate import Gate, batches, capture_in_batches
from memlog.errors import MemlogError
from memlog.importers import claude_mem, claude_memory, claw, databases
from memlog.jsonl import Tally
from memlog.log import checksums, export
from memlog.log.container import is_container
from memlog.log.rows import Row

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
        inside = _inside(path, tally or Tally()) if path.is_dir() else [path]
        found += _in_order(inside)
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
        elif _may_be_transcript(file) and _agent_of(file):
            yield file
        else:
            tally.unknown_files.append(str(file))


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
            tally.unknown_files.append(str(path))
            tally.reject(path, UNKNOWN)
    except OSError as error:
        tally.reject(path, error.strerror)
    except sqlite3.Error as error:
        tally.reject(path, error)


def _agent_of(path: Path) -> Agent | None:
    # From the last, because Claude Code's records are the least distinctive.
    return next((agent for agent in reversed([*registry.agents()]) if agent.recognises(path)), None)


def _transcript(gate: Gate, path: Path, tally: Tally) -> bool:
    if agent := _agent_of(path):
        capture_in_batches(gate, agent.read_transcript(path, Cursor(), tally), tally)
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
    for row, is_sound in checksums.judged(db):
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
            yield export.from_line(line)
        except (ValueError, RecursionError) as error:
            if not export.is_header(line):
                tally.reject(f"{path}, byte {offset}", error)


def _in_order(files: Iterable[Path]) -> list[Path]:
    """The projects of the latest sessions first, so that those are the first to be searchable.

    Within each the oldest first, so that what a fork copied goes to the session that made it.
    """
    by_folder = defaultdict(list)
    for _, file, folder in sorted(map(_beginning, files), reverse=True):
        by_folder[folder].append(file)
    groups = by_folder.pop("", []), *by_folder.values()
    return [file for group in groups for file in reversed(group)]


def _beginning(path: Path) -> tuple[str, Path, str]:
    """With the time and the folder in which its session began, as far as it says so."""
    time = folder = ""
    with suppress(OSError):
        for record in first_records(path):
            time = time or jsonl.text_in(record, "timestamp")
            folder = jsonl.text_in(record, "cwd") or jsonl.text_in(record, "payload", "cwd")
            if time and folder:
                break
    return time, path, folder
