"""Renaming and merging projects."""

from memlog.curation.edits import editing, undo
from memlog.errors import MemlogError, NotFound
from memlog.events import EditUndone, Place, ProjectRenamed, ProjectsMerged, new_event
from memlog.home import Home
from memlog.projections.grouping import Project, name_of
from memlog.projections.store import open_tables
from memlog.projections.tables.projects import all_projects, project_of
from memlog.recall.records.projects import require_project
from memlog.text import one_line


def rename_project(home: Home, name: str, new_name: str, folder: str = "") -> Project:
    """Returns the project as it was."""
    if not (new_name := one_line(new_name, 100)):
        raise MemlogError("The new name is empty. Give one.")
    with editing(home) as (gate, db):
        project = require_project(db, name, folder)
        if any(other.name == new_name and other != project for other in all_projects(db)):
            raise MemlogError(
                f"{new_name} is taken. Choose another, or use `memlog project merge`."
            )
        gate.record(new_event(ProjectRenamed(new_name), place=project.place))
    return project


def merge_projects(home: Home, name: str, into: str, folder: str = "") -> Project:
    """Returns the project that now holds both."""
    with editing(home) as (gate, db):
        source, target = require_project(db, name, folder), require_project(db, into, folder)
        if source == target:
            raise MemlogError(f"{name} and {into} are one project already.")
        gate.record(new_event(ProjectsMerged(target.place), place=source.place))
    return target


def unmerge_projects(home: Home, name: str = "", folder: str = "") -> str:
    """Take back the latest merge, or the latest of the project `name`. Returns who comes apart."""
    with editing(home) as (gate, db):
        whole = require_project(db, name, folder) if name else None
        undone = {event.body.edit for event in gate.log.of_type(EditUndone)}
        merges = [
            event
            for event in gate.log.of_type(ProjectsMerged)
            if event.key not in undone and whole in (None, project_of(db, event.place))
        ]
        if not merges:
            raise NotFound(f"There is no merge to undo{name and f' in {name}'}.")
        merged = {merge.key: name_of(merge.place or Place()) for merge in merges}
        latest = max(merges, key=lambda merge: (merged[merge.key] == name, merge.order))
        undo(gate, [latest])
    with open_tables(home.tables) as db:
        return project.name if (project := project_of(db, latest.place)) else merged[latest.key]
