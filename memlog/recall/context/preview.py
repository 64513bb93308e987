"""What a session would be told, for a person or a script that asks. Nothing is recorded."""

import sqlite3
from dataclasses import replace
from typing import Literal

from memlog import access
from memlog.agents import registry
from memlog.home import Home
from memlog.places import branch_of, observe
from memlog.recall.context import presenting
from memlog.recall.context.knowledge import knowledge_of
from memlog.recall.context.lines import MAX_TOKENS, as_text
from memlog.recall.context.moments import tell
from memlog.recall.context.situation import Situation
from memlog.recall.records.projects import find_project, project_to_tell
from memlog.settings import Settings, load_settings


def context(
    home: Home,
    project: str | None,
    folder: str = "",
    *,
    branch: str | None = None,
    attended: bool = False,
) -> str:
    """What the next session on a branch is given, by default on the folder's."""

    def read(db: sqlite3.Connection) -> str:
        situation = _situation(home, db, project, folder, branch)
        is_known = bool(situation.project or not project)
        return as_text(tell("start", replace(situation, attended=attended and is_known)))

    return access.read(home, read)


def briefing(
    home: Home, prompt: str, project: str | None, folder: str = "", *, branch: str | None = None
) -> str:
    """What that session's first prompt would then bring."""

    def read(db: sqlite3.Connection) -> str:
        situation = _situation(home, db, project, folder, branch)
        told = tell("start", replace(situation, attended=True))
        return as_text(tell("prompt", replace(situation, prompt=prompt, told=told)))

    return access.read(home, read)


def moments_of(home: Home, project: str) -> dict[str, Literal["start", "later"]]:
    """When that session would get each lesson and memory, by id. It never gets the others."""

    def read(db: sqlite3.Connection) -> dict[str, Literal["start", "later"]]:
        situation = replace(_situation(home, db, project, "", None), attended=True)
        first = {line.topic for line in tell("start", situation)}
        tellable = presenting.fresh(knowledge_of(situation).items, situation)
        return {item.id: "start" if item.topic in first else "later" for item in tellable}

    return access.read(home, read)


def budget_warning(settings: Settings) -> str:
    if settings.context_tokens <= MAX_TOKENS:
        return ""
    return (
        f"CONTEXT_TOKENS is {settings.context_tokens:,}, but an agent shows its model no more than "
        f"about {MAX_TOKENS:,}, so that is what a session gets. Set it to {MAX_TOKENS} or less."
    )


def _situation(
    home: Home, db: sqlite3.Connection, name: str | None, folder: str, branch: str | None
) -> Situation:
    place = observe(folder)
    project, borrowed = project_to_tell(db, place)
    if name and (named := find_project(db, name, folder)) != project:
        project, borrowed, place = named, False, named.place if named else None
    return Situation(
        home=home,
        db=db,
        settings=load_settings(home),
        project=project,
        place=place,
        borrowed=borrowed,
        branch=branch or (branch_of(place.path) if place else ""),
        agent=registry.DEFAULT,
    )
