"""What is said at each moment. A handler only reads."""

import sqlite3
from collections.abc import Callable

from memlog.agents.agent import Moment
from memlog.context.fixes import known_fix
from memlog.context.start import context_for
from memlog.events import Event, SessionStarted
from memlog.projections.tables import observations
from memlog.records.projects import project_of
from memlog.settings import Settings


def _at_start(db: sqlite3.Connection, settings: Settings, event: Event) -> str:
    goes_on = isinstance(event.body, SessionStarted) and event.body.source in ("compact", "resume")
    project = project_of(db, event.place)
    return context_for(db, project, settings.context_tokens, event.session if goes_on else "")


def _at_failure(db: sqlite3.Connection, settings: Settings, event: Event) -> str:
    failure = observations.by_key(db, event.session, event.key)
    return known_fix(db, failure) if failure else ""


HANDLERS: dict[Moment, Callable[[sqlite3.Connection, Settings, Event], str]] = {
    "start": _at_start,
    "failure": _at_failure,
}
