"""Exporting the log, or a part of it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from memlog import access, clock
from memlog.capture.ingest import ingest
from memlog.errors import FAILURES
from memlog.home import Home
from memlog.log.export import export_lines
from memlog.log.hiding import hidden_now
from memlog.log.rows import Row
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TAGS, is_tombstone
from memlog.log.whereabouts import Whereabouts
from memlog.recall.records.projects import in_projects, require_project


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
        if not project and since is None and until is None:
            yield from export_lines(log.rows())
            return
        belongs = _test_of(log, project, folder)
        hidden = hidden_now(log)
        first, last = since or 0, clock.LATEST if until is None else until

        def is_wanted(row: Row) -> bool:
            is_timely = first <= row.at <= last or row.type in TOMBSTONE_TAGS
            return is_tombstone(row) or (is_timely and row.key not in hidden and belongs(row))

        yield from export_lines(filter(is_wanted, log.rows()))


def _test_of(log: EventLog, project: str, folder: str) -> Callable[[Row], bool]:
    """Of whether an event is about the project. With none, all are."""
    if not project:
        return lambda row: True
    id_ = access.read(log.home, lambda db: require_project(db, project, folder).id)
    return partial(Whereabouts(log).is_within, wanted=in_projects(log.home, [id_]))
