"""What is said at each moment. The hooks, the commands, the routes and the benchmark all ask here.

A handler only reads.
"""

import sqlite3
from collections.abc import Callable

from memlog.agents.agent import Moment
from memlog.capture.consent import excludes_place
from memlog.context import briefing, fixes, start
from memlog.context.lines import Line
from memlog.context.occasion import Occasion
from memlog.events import Place
from memlog.projections.grouping import Project
from memlog.projections.summaries import work
from memlog.records.projects import enclosing_project, project_of

_HANDLERS: dict[Moment, Callable[[Occasion], list[Line]]] = {
    "start": start.for_session,
    "prompt": briefing.for_prompt,
    "subagent": start.for_subagent,
    "failure": fixes.for_failure,
}


def tell(moment: Moment, occasion: Occasion) -> list[Line]:
    return [] if excludes_place(occasion.settings, occasion.place) else _HANDLERS[moment](occasion)


def project_to_tell(
    db: sqlite3.Connection, place: Place | None, session: str = ""
) -> tuple[Project | None, bool]:
    """The place's project; or for a submodule with no history, its parent's, and True."""
    own = project_of(db, place)
    if own and any(piece.session_id != session for piece in work.latest(db, own.id)):
        return own, False
    parent = enclosing_project(db, place)
    return parent or own, bool(parent)
