"""Erasing what was forgotten from every file under the home.

The `Purged` event comes first, and a marker last. So a purge that was killed, or that came from
another machine, is finished at the next start.
"""

import shutil
from contextlib import suppress

from memlog import access, database, processes
from memlog.capture import spool
from memlog.events import Purged, new_event
from memlog.home import Home, write_atomically
from memlog.log.hiding import hidden_events, hidden_now
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TYPES, active_tombstones
from memlog.projections import store, updating
from memlog.projections.records import all_records
from memlog.projections.vectors import cache
from memlog.projections.vectors.passages import digest, passages


def out_of_reach(home: Home) -> str:
    told = "Purging can't reach the agent's own transcripts, nor earlier backups and exports."
    kept = sorted(home.path.glob("damaged-*"))
    return " ".join([told, *(f"The salvaged log in {path} is one: delete it." for path in kept)])


def purgeable(log: EventLog) -> list[str]:
    """The keys of the events that are forgotten and still hold something."""
    hidden = hidden_now(log)
    sql = f"SELECT key FROM events WHERE key {database.IN_LIST} AND payload NOTNULL ORDER BY seq"
    return [key for (key,) in log.query(sql, database.as_list(hidden))]


def purge(home: Home) -> int:
    """Erase all that is forgotten, for good. Returns the number of events."""
    with access.writing(home) as gate:
        keys = purgeable(gate.log)
        active = active_tombstones(gate.log.of_type(*TOMBSTONE_TYPES))
        if keys or active:
            gate.record(
                new_event(Purged(tombstones=tuple(e.key for e in active), keys=tuple(keys)))
            )
    finish(home)
    return len(keys)


def finish(home: Home) -> None:
    """Quick when there is nothing to do."""
    with EventLog(home) as log:
        if not _unfinished(log):
            return
        with home.lock("purge"):
            if latest := _unfinished(log):
                _erase(log)
                write_atomically(home.purged, latest.encode())
    processes.wake(home, processes.WORKER)


def _unfinished(log: EventLog) -> str:
    """The key of the last purge, unless it has been carried out here."""
    last = log.query(
        "SELECT key FROM events WHERE type = ? ORDER BY seq DESC LIMIT 1", Purged.tag()
    )
    with suppress(FileNotFoundError):
        if last and log.home.purged.read_bytes() == last[0][0].encode():
            return ""
    return last[0][0] if last else ""


def _erase(log: EventLog) -> None:
    home = log.home
    log.blank(hidden_events(log, log.tombstones().purged))
    log.scrub()
    updating.update(home, ["tables", "keyword"], rebuild=True)  # tantivy keeps deleted terms
    with home.lock("tables"), store.open_tables(home.tables) as db:
        database.scrub(db)
    _erase_vectors(home)
    # None of these is worth searching for the text.
    shutil.rmtree(home.set_aside, ignore_errors=True)
    spool.tidy(home, draft_seconds=2)
    with home.lock("cursors"):
        database.delete(home.cursors)
    for path in home.logs.iterdir():
        path.write_bytes(b"")


def _erase_vectors(home: Home) -> None:
    """Chroma's delete leaves the bytes. What is kept in the cache makes its rebuild quick."""
    from memlog.settings import load_settings

    model = load_settings(home).embedding_model
    processes.stop(home, processes.VECTORS)
    with home.lock("vectors-writer", 60), store.open_tables(home.tables) as db:
        shutil.rmtree(home.chroma, ignore_errors=True)
        texts = (text for record in all_records(db) for text in passages(record))
        cache.keep_only(home, (digest(model, text) for text in texts))
