"""Instructions as a part of the summaries projection, which calls these within its transaction."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from memlog import database


def create(db: sqlite3.Connection) -> None:
    database.run_script(db, Path(__file__).with_name("schema.sql").read_text("utf-8"))


def update(db: sqlite3.Connection, sessions: Iterable[str]) -> None:
    # Its patterns take longer to compile than a search takes, and most processes only read.
    from memlog.projections.instructions import listing, sayings

    listing.rewrite(db, sayings.refresh(db, sessions))
