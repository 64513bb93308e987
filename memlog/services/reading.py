"""The reads that need more than the tables."""

from memlog.capture.consent import excludes_place
from memlog.capture.places import observe
from memlog.home import Home
from memlog.projections.registry import LIGHT
from memlog.projections.store import open_tables
from memlog.recall import search as searching
from memlog.recall.context import context_for
from memlog.recall.projects import find_project
from memlog.recall.query import Query, Results
from memlog.services import upkeep


def search(home: Home, query: Query) -> Results:
    return upkeep.freshly(home, lambda: searching.search(home, query), LIGHT)


def context(home: Home, project: str | None, folder: str = "") -> str:
    """Exactly what the project's next session is given."""
    from memlog.settings import load_settings

    settings = load_settings(home)

    def read() -> str:
        with open_tables(home.tables) as db:
            found = find_project(db, project, folder)
            place = (found.place if found else None) if project else observe(folder)
            if excludes_place(settings, place):
                return ""
            return context_for(db, found, settings.context_tokens)

    return upkeep.freshly(home, read)
