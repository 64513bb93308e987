"""What a session would be told, for a person or a script that asks."""

import sqlite3

from memlog import access
from memlog.capture.consent import excludes_place
from memlog.context.start import context_for
from memlog.home import Home
from memlog.places import observe
from memlog.records.projects import find_project


def context(home: Home, project: str | None, folder: str = "") -> str:
    """Exactly what the project's next session is given."""
    from memlog.settings import load_settings

    settings = load_settings(home)

    def read(db: sqlite3.Connection) -> str:
        found = find_project(db, project, folder)
        place = (found.place if found else None) if project else observe(folder)
        return (
            ""
            if excludes_place(settings, place)
            else context_for(db, found, settings.context_tokens)
        )

    return access.read(home, read)
