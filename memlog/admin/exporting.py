"""Exporting the log, or a part of it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from memlog import access
from memlog.capture.ingest import ingest
from memlog.errors import FAILURES
from memlog.home import Home
from memlog.log.export import export_lines
from memlog.log.hiding import hidden_now
from memlog.log.rows import Row
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TAGS, is_tombstone
from memlog.projections.store import open_tables
from memlog.records.projects import in_projects, require_project


def export(
    home: Home,
    project: str = "",
    folder: str = "",
    since: int | None = None,
    until: int | None = None,
) -> Iterator[bytes]:
    """The whole log, exactly; or a part, with every tombstone and without what those hide."""
    with suppress(*FAILURES):
        ingest(home)
    with EventLog(home) as log:
        rows: Iterable[Row] = log.rows()
        if project or since is not None or until is not None:

            def choose() -> Callable[[Row], bool]:
                with open_tables(home.tables) as db:
                    return in_projects(db, [require_project(db, project, folder).id])

            belongs = access.when_current(home, choose) if project else lambda row: True
            hidden = hidden_now(log)
            rows = (
                row
                for row in rows
                if is_tombstone(row)
                or (
                    row.key not in hidden
                    and ((since or 0) <= row.at <= (until or row.at) or row.type in TOMBSTONE_TAGS)
                    and belongs(row)
                )
            )
        yield from export_lines(rows)
