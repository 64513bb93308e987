"""Reading the transcripts of live sessions, for what hooks don't carry or have missed.

The cursors are a convenience: without them a transcript is read again, which doubles nothing.
"""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memlog import clock, database, problems
from memlog.agents import registry
from memlog.agents.agent import Agent
from memlog.agents.reader import Cursor
from memlog.capture import noticing
from memlog.capture.gate import Gate, capture_in_batches
from memlog.errors import MemlogError
from memlog.jsonl import Tally
from memlog.log.store import EventLog

TOPIC = "transcripts"

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS transcripts (
    path TEXT PRIMARY KEY, agent TEXT, folder TEXT, seen_at INTEGER, due INTEGER
);
CREATE INDEX IF NOT EXISTS transcripts_by_time ON transcripts (seen_at);
CREATE INDEX IF NOT EXISTS due_transcripts ON transcripts (due) WHERE due;
CREATE TABLE IF NOT EXISTS cursors (path TEXT PRIMARY KEY, offset INTEGER, size INTEGER);
"""


class Sighting(NamedTuple):
    """A hook named this transcript."""

    path: str
    agent: str
    folder: str
    is_due: bool  # to be read now, as it is between turns


def note_sightings(gate: Gate, sightings: Sequence[Sighting]) -> None:
    if not sightings:
        return
    with _cursors(gate.log) as db, database.transaction(db):
        db.executemany(
            """INSERT INTO transcripts (path, agent, folder, due, seen_at) VALUES (?, ?, ?, ?, ?)
               ON CONFLICT (path)
               DO UPDATE SET seen_at = excluded.seen_at, due = due OR excluded.due""",
            [(*sighting, clock.now()) for sighting in sightings],
        )


def read_transcripts(
    gate: Gate, *, recent: int = 0, near: str = "", deadline: float = float("inf")
) -> int:
    """Read what is new in the transcripts whose turn has ended.

    A transcript lags behind its hooks, and a killed session ends no turn. So also look at the
    `recent` ones that hooks named last: anywhere, or of sessions started in the folder `near`.
    """
    home, added = gate.log.home, 0
    if not home.cursors.exists():
        return 0
    with _cursors(gate.log) as db:
        if recent and gate.exclusions:
            _drop_excluded(db, gate)
        transcripts = db.execute(
            """SELECT * FROM (SELECT * FROM transcripts WHERE ? IN ('', folder)
                              ORDER BY seen_at DESC LIMIT ?)
               UNION SELECT * FROM transcripts WHERE due ORDER BY seen_at""",
            (near, recent),
        ).fetchall()
    for path, name, folder, seen_at, due in transcripts:
        if not (agent := registry.find(name)):
            continue
        try:
            for file in (Path(path), *agent.companions(Path(path))):
                if time.monotonic() > deadline:
                    return added
                added += _read_new_part(gate, agent, file, folder, deadline)
        except (MemlogError, sqlite3.Error):
            raise
        except Exception as error:  # one transcript must not hold up the others
            cause = error.strerror if isinstance(error, OSError) else type(error).__name__
            problems.report(home, TOPIC, f"Can't read the transcript {Path(path).name}: {cause}.")
        else:
            problems.clear(home, TOPIC)
        if due and time.monotonic() < deadline:
            with _cursors(gate.log) as db:
                db.execute(
                    "UPDATE transcripts SET due = 0 WHERE path = ? AND seen_at = ?", (path, seen_at)
                )
    return added


def _drop_excluded(db: sqlite3.Connection, gate: Gate) -> None:
    """What was noted of a folder before it was excluded."""
    db.execute("PRAGMA secure_delete = ON")
    for path, folder in db.execute("SELECT path, folder FROM transcripts").fetchall():
        if gate.exclusions.cover_file(folder):
            db.execute("DELETE FROM cursors WHERE instr(path, ?)", (Path(path).stem,))
            db.execute("DELETE FROM transcripts WHERE path = ?", (path,))


def _read_new_part(gate: Gate, agent: Agent, path: Path, folder: str, deadline: float) -> int:
    size = path.stat().st_size if path.is_file() else 0
    with _cursors(gate.log) as db:
        saved = db.execute(
            "SELECT offset, size FROM cursors WHERE path = ?", (str(path),)
        ).fetchone()
    offset, known_size = saved or (0, 0)
    if size in (0, known_size):
        return 0
    cursor, tally = Cursor(offset if size > known_size else 0, folder), Tally()
    events = noticing.read_watchfully(agent, path, cursor, tally)
    if capture_in_batches(gate, events, tally, deadline):
        noticing.tell_at_next_start(gate.log.home, tally)
        with _cursors(gate.log) as db:
            db.execute("REPLACE INTO cursors VALUES (?, ?, ?)", (str(path), cursor.offset, size))
    return tally.new


@contextmanager
def _cursors(log: EventLog) -> Iterator[sqlite3.Connection]:
    home = log.home
    with home.lock("cursors", log.lock_timeout), database.open_disposable(home.cursors) as db:
        db.executescript(_SCHEMA)
        yield db
