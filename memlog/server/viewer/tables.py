"""Reading the tables for a request."""

import sqlite3
from collections.abc import Callable
from typing import Annotated, TypeVar

from pydantic import Field
from starlette.requests import Request

from memlog import access
from memlog.server.web import home_of

T = TypeVar("T")
Count = Annotated[int, Field(ge=0, lt=2**63)]  # a time or a position, as SQLite can hold it


def from_tables(request: Request, read: Callable[[sqlite3.Connection], T]) -> T:
    return access.read_as_is(home_of(request), read)
