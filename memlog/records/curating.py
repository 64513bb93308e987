"""Putting the memory right: correcting records, ordering projects, and undoing either."""

import sqlite3
from typing import Literal

from msgspec.structs import replace

from memlog import access
from memlog.capture.gate import Gate
from memlog.errors import MemlogError, NotFound
from memlog.events import (
    EditUndone,
    Event,
    MemoryRemembered,
    Place,
    ProjectRenamed,
    ProjectsMerged,
    RecordCorrected,
    new_event,
)
from memlog.home import Home
from memlog.projections.grouping import Project, name_of
from memlog.projections.records import Record
from memlog.projections.store import open_tables
from memlog.projections.summaries.queries import sections_of
from memlog.projections.tables import amendments
from memlog.projections.tables.memories import histories
from memlog.projections.tables.projects import all_projects, project_of
from memlog.records.details import find_record, source_events
from memlog.records.projects import require_project
from memlog.text import one_line

PARTS = {  # by kind of record. The others are all of a piece.
    "observation": ("title", "body"),
    "summary": ("title", "completed", "learned", "investigated"),
}
WHOLE = "text"  # the name of their only part


def parts_of(db: sqlite3.Connection, record: Record) -> dict[str, str]:
    """What each part that can be corrected says now."""
    if record.kind not in PARTS:
        return {WHOLE: record.text}
    now = _title_and_body(record)
    sections = sections_of(db, record.session_id)
    return {
        name: now[name] if name in now else "\n".join(getattr(sections, name))
        for name in PARTS[record.kind]
    }


def _title_and_body(record: Record) -> dict[str, str]:
    return {"title": record.title, "body": record.wording.removeprefix(record.title).strip()}


def correct(
    home: Home,
    reference: int | str,
    text: str,
    author: Literal["user", "agent"] = "user",
    part: str = "",
) -> Record:
    """Reword one `part` of a record, or else what differs. Its history keeps what it said."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        if part in ("", "title") and not gate.redactor.text(text).strip():
            raise MemlogError("The new wording is empty. To remove a record, use `memlog forget`.")
        record = find_record(db, reference)
        sources, changes = source_events(db, gate.log, record), _changes(record, text, part)
        if isinstance(memory := sources[0].body, MemoryRemembered):
            changed = replace(memory, value=text, author=author, accessed_at=0, access_count=0)
            gate.record(new_event(changed, place=sources[0].place))
        elif changes:
            keys = tuple(event.key for event in sources)
            # Releases that know no parts take `text` for the whole wording. A summary's title
            # isn't copied into it, since it would outlive a purge of the prompt that it quotes.
            wording = f"{record.title}\n{text}" if part == "body" else text
            correction = RecordCorrected(inputs=keys, text=wording.strip(), parts=changes)
            gate.record(new_event(correction, session=record.session_id))
    return _as_it_is(home, record)


def _changes(record: Record, text: str, part: str) -> dict[str, str]:
    """By the name of each part that `text` changes."""
    text, parts = text.replace("\r\n", "\n").strip(), PARTS.get(record.kind, ())
    if part and part not in parts:
        choice = f"Choose from {', '.join(parts)}" if parts else "It is corrected as a whole"
        raise MemlogError(f"#{record.id} has no part {part!r}. {choice}.")
    now = _title_and_body(record) | {WHOLE: record.text}
    if part or not parts:
        given = {part or WHOLE: text}
    elif record.kind == "summary":
        given = {"title": text.removesuffix(now["body"]).strip() or text}
    else:
        given = amendments.title_and_body(text)
    return {name: wording for name, wording in given.items() if wording != now.get(name)}


def uncorrect(home: Home, reference: int | str) -> Record:
    """Take back a record's latest correction. A memory gets its previous value again."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        record = find_record(db, reference)
        said = amendments.about(db, (event.key for event in source_events(db, gate.log, record)))
        corrections = [row["seq"] for row in said if row["kind"] == "correction"]
        past = histories(db, gate.log, record.title) if record.kind == "memory" else []
        events = (event for history in past if history.id == record.id for event in history.events)
        values = [event for event in events if isinstance(event.body, MemoryRemembered)]
        if corrections:
            undo(gate, next(gate.log.with_seqs(corrections[-1:])))
        elif len(values) > 1:
            again = replace(values[-2].body, accessed_at=0, access_count=0)
            gate.record(new_event(again, place=values[-1].place))
        else:
            raise NotFound(f"#{record.id} has no correction to undo.")
    return _as_it_is(home, record)


def undo(gate: Gate, edit: Event) -> None:
    """The tables are then as if the edit had never been made."""
    gate.record(new_event(EditUndone(edit.key), session=edit.session, place=edit.place))


def _as_it_is(home: Home, record: Record) -> Record:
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


def unmerge_projects(home: Home, name: str = "", folder: str = "") -> str:
    """Take back the latest merge, or the latest of the project `name`. Returns who comes apart."""
    with access.writing(home) as gate, open_tables(home.tables) as db:
        whole = require_project(db, name, folder) if name else None
        undone = {getattr(event.body, "edit", "") for event in gate.log.of_type(EditUndone)}
        merges = [
            event
            for event in gate.log.of_type(ProjectsMerged)
            if event.key not in undone and whole in (None, project_of(db, event.place))
        ]
        if not merges:
            raise NotFound(f"There is no merge to undo{name and f' in {name}'}.")
        merged = {merge.key: name_of(merge.place or Place()) for merge in merges}
        latest = max(merges, key=lambda merge: (merged[merge.key] == name, merge.order))
        undo(gate, latest)
    with open_tables(home.tables) as db:
        return project.name if (project := project_of(db, latest.place)) else merged[latest.key]
