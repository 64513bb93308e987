"""Erasing what was forgotten from every file under the home.

The `Purged` event comes first, and a marker last. So a purge that was killed, or that came from
another machine, is finished at the next start.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from memlog import access, database, problems, processes
from memlog.capture import memory_files, spool
from memlog.curation import remains
from memlog.errors import MemlogError
from memlog.events import Purged, new_event
from memlog.home import Home, write_atomically
from memlog.log import losses
from memlog.log.hiding import hidden_events, hidden_now
from memlog.log.retelling import inherited
from memlog.log.rows import Row
from memlog.log.store import DAMAGE, EventLog
from memlog.log.tombstones import TOMBSTONE_TYPES, Tombstones, active_tombstones
from memlog.projections import updating
from memlog.projections.follower import delete
from memlog.projections.registry import TABLES


def out_of_reach(home: Home) -> str:
    told = (
        "Purging can't reach the agent's own transcripts, earlier backups and exports, or lessons "
        "that you shared in a repository."
    )
    files = filter(Path.exists, (folder / remains.RECORDS for folder in losses.folders(home)))
    return " ".join([told, *(f"Records that the log had lost are in {file}." for file in files)])


def purgeable(log: EventLog) -> list[str]:
    """The keys of the events that are forgotten and still hold something."""
    hidden = hidden_now(log)
    hidden |= hidden_events(log, Tombstones(set(inherited(log, hidden))))
    return [row.key for row in log.outlines(keys=hidden, blank=False)]


def refuse_if_unsafe(log: EventLog) -> None:
    if log.has_damaged_tombstone():
        raise MemlogError(
            "A forget or a restore in the log is damaged, so a purge might erase the wrong "
            "things. Run `memlog salvage` first, with `--backup FILE` if you have one."
        )
    if loss := losses.noted(log.home):  # a salvage needs the tables that a purge would delete
        raise MemlogError(f"{loss} A purge must wait until you have done either.")


def purge(home: Home) -> int:
    """Erase all that is forgotten, for good. Returns the number of events."""
    with access.writing(home) as gate:
        refuse_if_unsafe(gate.log)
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
                _erase(log, latest)
                write_atomically(home.purged, latest.key.encode())
    processes.wake(home, processes.WORKER)


def _unfinished(log: EventLog) -> Row | None:
    """The last purge, unless it has been carried out here."""
    last = next(log.outlines(kinds=[Purged], newest_first=True), None)
    return last if last and last.key != _carried_out(log.home) else None


def _carried_out(home: Home) -> str:
    with suppress(FileNotFoundError, ValueError):
        return home.purged.read_text("ascii")
    return ""


def _since_last_time(log: EventLog, purged: Mapping[str, str]) -> set[str]:
    """The sessions of all that no finished purge has erased here."""
    done = _carried_out(log.home)
    purges = list(log.of_type(Purged))
    count = next((n for n, event in enumerate(purges, 1) if event.key == done), 0)
    erased = {key for event in purges[:count] for key in event.body.keys}
    return {session for key, session in purged.items() if key not in erased}


def _erase(log: EventLog, latest: Row) -> None:
    home = log.home
    tombstones = log.tombstones().purged
    purged = hidden_events(log, tombstones)
    log.append(list(memory_files.missing_ids(log, purged)))
    updating.update(home, TABLES)  # while the log still says what drew on what
    # A damaged event may have been a part of any session.
    is_known = DAMAGE not in problems.current(home)
    seqs = (
        [row.seq for row in log.outlines(sessions=_since_last_time(log, purged))]
        if is_known
        else None
    )
    log.blank(purged, () if is_known else log.damaged())
    log.scrub()
    updating.erase(log, seqs)
    sessions = {*purged.values(), *tombstones.sessions, *tombstones.stretches} - {""}
    remains.erase(log, latest, sessions)
    # None of these is worth searching for the text.
    for path in (home.set_aside, home.migrated, *home.state.glob("*")):
        delete(path)
    spool.tidy(home, draft_seconds=2)
    with home.lock("cursors"):
        database.delete(home.cursors)
    for path in filter(Path.is_file, home.logs.glob("*.log*")):
        path.write_bytes(b"")
