"""The reads that need more than the tables."""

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

    tokens = load_settings(home).context_tokens

    def read() -> str:
        with open_tables(home.tables) as db:
            return context_for(db, find_project(db, project, folder), tokens)

    return upkeep.freshly(home, read)
