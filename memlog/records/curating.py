"""Putting the memory right: closing steps, correcting records, and ordering projects."""

import sqlite3
from typing import Literal

from msgspec.structs import replace

from memlog import access
from memlog.errors import MemlogError, NotFound
from memlog.events import (
    MemoryRemembered,
    ProjectRenamed,
    ProjectsMerged,
    RecordCorrected,
    StepClosed,
    new_event,
)
from memlog.home import Home
from memlog.projections.grouping import Project
from memlog.projections.records import Record
from memlog.projections.store import open_tables
from memlog.projections.tables.memories import histories, next_event
from memlog.projections.tables.projects import all_projects
from memlog.records.details import find_record, source_events
from memlog.records.projects import require_project
from memlog.text import one_line


def close_step(home: Home, reference: str) -> str:
    """Returns the step's text."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        step = _find_step(db, reference.strip().removeprefix("#"))
        gate.record(
            new_event(
                StepClosed(inputs=(step["source"],), text=step["text"]), session=step["session_id"]
            )
        )
    return str(step["text"])


def _find_step(db: sqlite3.Connection, reference: str) -> sqlite3.Row:
    """By its own id, or that of its source or its summary where that leaves no doubt."""
    steps: list[sqlite3.Row] = db.execute(
        """SELECT * FROM next_steps WHERE id = :id OR id > :id || '.' AND id < :id || '/'
           OR session_id IN (SELECT session_id FROM session_summaries WHERE CAST(id AS TEXT) = :id)
           ORDER BY position""",
        {"id": reference},
    ).fetchall()
    if not steps:
        raise NotFound(
            f"There is no open step #{reference}. `memlog context` lists them with their ids."
        )
    if len(steps) > 1:
        candidates = "; ".join(f"{step['id']} {one_line(step['text'], 50)}" for step in steps)
        raise MemlogError(f"#{reference} has several steps. Name one: {candidates}")
    return steps[0]


def correct(
    home: Home, reference: int | str, text: str, author: Literal["user", "agent"] = "user"
) -> Record:
    """Replace a record's wording everywhere. What it said before stays in its history."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        if not gate.redactor.text(text).strip():
            raise MemlogError("The new wording is empty. To remove a record, use `memlog forget`.")
        record = find_record(db, reference)
        sources = source_events(db, gate.log, record)
        if isinstance(memory := sources[0].body, MemoryRemembered):
            changed = replace(memory, value=text, author=author, accessed_at=0, access_count=0)
            gate.record(next_event(changed, histories(db, gate.log, memory.name), sources[0].place))
        else:
            correction = RecordCorrected(
                inputs=tuple(event.key for event in sources), text=text.strip()
            )
            gate.record(new_event(correction, session=record.session_id))
    with open_tables(home.tables) as db:
        return find_record(db, record.id)


def rename_project(home: Home, name: str, new_name: str, folder: str = "") -> Project:
    """Returns the project as it was."""
    if not (new_name := one_line(new_name, 100)):
        raise MemlogError("The new name is empty. Give one.")
    with access.writing(home) as gate, open_tables(home.tables) as db:
        project = require_project(db, name, folder)
        if any(other.name == new_name and other != project for other in all_projects(db)):
            raise MemlogError(
                f"{new_name} is taken. Choose another, or use `memlog project merge`."
            )
        gate.record(new_event(ProjectRenamed(new_name), place=project.place))
    return project


def merge_projects(home: Home, name: str, into: str, folder: str = "") -> Project:
    """Returns the project that now holds both."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        source, target = require_project(db, name, folder), require_project(db, into, folder)
        if source == target:
            raise MemlogError(f"{name} and {into} are one project already.")
        gate.record(new_event(ProjectsMerged(target.place), place=source.place))
    return target
