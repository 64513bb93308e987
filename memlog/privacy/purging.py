"""Erasing what was forgotten from every file under the home.

The `Purged` event comes first, and a marker last. So a purge that was killed, or that came from
another machine, is finished at the next start.
"""

from contextlib import suppress
from pathlib import Path

from memlog import access, database, processes
from memlog.capture import spool
from memlog.errors import MemlogError
from memlog.events import Purged, new_event
from memlog.home import Home, write_atomically
from memlog.log import losses
from memlog.log.hiding import hidden_events, hidden_now
from memlog.log.retelling import inherited
from memlog.log.store import EventLog
from memlog.log.tombstones import TOMBSTONE_TYPES, Tombstones, active_tombstones
from memlog.projections import parallel, updating
from memlog.projections.follower import delete
from memlog.projections.registry import IN_DATABASE


def out_of_reach(home: Home) -> str:
    told = "Purging can't reach the agent's own transcripts, nor earlier backups and exports."
    kept = (f"What a repair kept in {path} is one: delete it." for path in losses.folders(home))
    return " ".join([told, *kept])


def purgeable(log: EventLog) -> list[str]:
    """The keys of the events that are forgotten and still hold something."""
    hidden = hidden_now(log)
    hidden |= hidden_events(log, Tombstones(set(inherited(log, hidden))))
    return [row.key for row in log.outlines(keys=hidden, blank=False)]


def purge(home: Home) -> int:
    """Erase all that is forgotten, for good. Returns the number of events."""
    with access.writing(home) as gate:
        if gate.log.has_damaged_tombstone():
            raise MemlogError(
                "A forget or a restore in the log is damaged, so a purge might erase the wrong "
                "things. Run `memlog salvage` first, with `--backup FILE` if you have one."
            )
        keys = purgeable(gate.log)
        active = active_tombstones(gate.log.of_type(*TOMBSTONE_TYPES))
        if keys or active:
            gate.record(
                new_event(Purged(tombstones=tuple(e.key for e in active), keys=tuple(keys)))
            )
    with parallel.allowed():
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
    last = next((row.key for row in log.outlines(kinds=[Purged], newest_first=True)), "")
    with suppress(FileNotFoundError):
        if log.home.purged.read_bytes() == last.encode():
            return ""
    return last


def _erase(log: EventLog) -> None:
    home = log.home
    purged = hidden_events(log, log.tombstones().purged)
    updating.update(home, IN_DATABASE)  # while the log still says what drew on what
    log.blank(purged)
    log.scrub()
    updating.erase(log)
    # None of these is worth searching for the text.
    for path in (home.set_aside, *home.state.glob("*")):
        delete(path)
    spool.tidy(home, draft_seconds=2)
    with home.lock("cursors"):
        database.delete(home.cursors)
    for path in filter(Path.is_file, home.logs.glob("*.log*")):
        path.write_bytes(b"")
