"""Reading the tables for a request."""

import sqlite3
from collections.abc import Callable
from typing import Annotated, TypeVar

from pydantic import Field
from starlette.requests import Request

from memlog import access
from memlog.log.store import EventLog
from memlog.recall.records.projects import require_project
from memlog.server.web import home_of

T = TypeVar("T")
Count = Annotated[int, Field(ge=0, lt=2**63)]  # a time or a position, as SQLite can hold it


def from_tables(request: Request, read: Callable[[sqlite3.Connection], T]) -> T:
    return access.read_as_is(home_of(request), read)


def in_project(request: Request, read: Callable[[sqlite3.Connection, str], T]) -> T:
    """`read` is given the id of the project that the request names, or "" if it names none."""
    name = request.query_params.get("project", "")
    return from_tables(request, lambda db: read(db, project_id(db, name)))


def with_log(request: Request, read: Callable[[sqlite3.Connection, EventLog], T]) -> T:
    with EventLog(home_of(request)) as log:
        return from_tables(request, lambda db: read(db, log))


def project_id(db: sqlite3.Connection, name: str) -> str:
    """Raises NotFound."""
    return name and require_project(db, name).id
