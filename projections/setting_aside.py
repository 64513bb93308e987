"""Tables that are ahead of the log may be the last copy of something, so they are kept aside."""

from contextlib import closing, suppress
from pathlib import Path

from memlog import database
from memlog.log import losses
from memlog.log.store import EventLog, Position
from memlog.projections import store
from memlog.projections.follower import Damaged
from memlog.projections.tables import memories


def set_aside_if_ahead(log: EventLog) -> None:
    """Before a rebuild. If they can't be kept, it raises, and they stay where they are."""
    home = log.home
    reached = _position(home.tables)
    if log.holds(reached):
        if _have_a_damaged_memory(log):
            set_aside(home.tables, losses.new_folder(home))
        return
    log.notice_loss()
    copies = [folder / home.tables.name for folder in losses.folders(home)]
    if reached in map(_position, copies):
        return
    awaited = [copy.parent for copy in copies if not copy.exists()]
    awaited = [folder for folder in awaited if (folder / losses.NOTE).exists()]
    set_aside(home.tables, awaited[-1] if awaited else losses.note(home, log.short_of(reached)))


def set_aside(tables: Path, folder: Path) -> None:
    draft = folder / f".{tables.name}"
    try:
        with store.open_tables(tables) as db, closing(database.connect(draft, create=True)) as copy:
            db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        draft.replace(folder / tables.name)
    finally:
        database.delete(draft)


def _have_a_damaged_memory(log: EventLog) -> bool:
    """Unlike other records, no transcript would bring it back."""
    keys = []
    with suppress(Damaged), store.open_tables(log.home.tables) as db:
        keys = [memory["event_key"] for memory in memories.matching(db)]
    stored = {row.key for row in log.outlines(keys=keys, blank=False)}
    return bool(stored - {row.key for row in log.rows(keys=keys)})


def _position(tables: Path) -> Position:
    with suppress(Damaged), store.open_tables(tables) as db:
        return store.position_of(db, "tables")
    return Position()
