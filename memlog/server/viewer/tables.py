"""Reading the tables for a request."""

import sqlite3
from collections.abc import Callable
from typing import Annotated, TypeVar

from pydantic import Field
from starlette.requests import Request

from memlog.projections import updating
from memlog.projections.store import open_tables
from memlog.server.web import home_of

T = TypeVar("T")
Count = Annotated[int, Field(ge=0, lt=2**63)]  # a time or a position, as SQLite can hold it


def from_tables(request: Request, read: Callable[[sqlite3.Connection], T]) -> T:
    """Call `read` on one snapshot. The pipeline keeps the tables current, so this never waits."""
    home = home_of(request)

    def attempt() -> T:
        with open_tables(home.tables) as db:
            db.execute("BEGIN")
            return read(db)

    return updating.with_repair(home, attempt)
