"""What a generation of the vector index holds and still owes, readable without opening Chroma."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from memlog import database
from memlog.database import IN_LIST, as_list
from memlog.home import Home
from memlog.projections import seal, store
from memlog.projections.follower import Damaged, Stamp
from memlog.projections.generations import Generations
from memlog.projections.tables.rows import all_of

NAME = "vectors"
VERSION = 2
KNOWN = "+"
BATCH = 128  # records between two looks for newer ones; more than that is a backlog

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE stamps (name TEXT PRIMARY KEY, version INTEGER, basis TEXT, seq INTEGER, key TEXT);
CREATE TABLE held (id INTEGER, part INTEGER, project TEXT, digest TEXT, PRIMARY KEY (id, part));
CREATE INDEX held_by_digest ON held (digest, project, id);
CREATE INDEX held_by_project ON held (project, digest);
CREATE TABLE owed (id INTEGER PRIMARY KEY, at INTEGER);
CREATE INDEX owed_by_time ON owed (at);
"""


class Passage(NamedTuple):
    id: int  # its record's
    part: int
    project: str  # its id, and after it KNOWN for a lesson or a memory


class Neighbour(NamedTuple):
    id: int
    digest: str
    similarity: float


@contextmanager
def open_ledger(generation: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    try:
        with closing(database.connect(generation / "ledger.db", create=create)) as db:
            yield db
    except sqlite3.Error as error:
        raise Damaged(NAME, error) from error


def held(db: sqlite3.Connection, ids: Sequence[int] | None = None) -> dict[Passage, str]:
    """The digest of each passage of these records, or of all."""
    where, values = ("true", ()) if ids is None else (f"id {IN_LIST}", (as_list(ids),))
    rows = db.execute(f"SELECT id, part, project, digest FROM held WHERE {where}", values)
    return {Passage(id_, part, project): digest for id_, part, project, digest in rows}


def of_projects(
    db: sqlite3.Connection, projects: Sequence[str] | None, limit: int
) -> list[tuple[str, int]]:
    """Each digest of theirs, with the id of a record that has it. None means all projects."""
    where, values = all_of(projects is not None and (f"project {IN_LIST}", as_list(projects)))
    rows = db.execute(f"SELECT digest, id FROM held WHERE {where} LIMIT ?", (*values, limit))
    return [(digest, id_) for digest, id_ in rows]


def users(
    db: sqlite3.Connection, digests: Iterable[str], projects: Sequence[str] | None
) -> list[tuple[str, int]]:
    """Each use of these digests in these projects, with its record's id."""
    sql = f"SELECT digest, id FROM held WHERE digest {IN_LIST}"
    if projects is None:
        return db.execute(sql, (as_list(digests),)).fetchall()
    sql += f" AND +project {IN_LIST}"  # the plus keeps SQLite to the index by digest
    return db.execute(sql, (as_list(digests), as_list(projects))).fetchall()


def unused(db: sqlite3.Connection, digests: Iterable[str]) -> set[str]:
    sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT digest FROM held)"
    return {digest for (digest,) in db.execute(sql, (as_list(digests),))}


def read_stamp(home: Home) -> Stamp | None:
    """Its position moves only when nothing up to there is owed."""
    if not (generation := Generations(home.chroma).current()):
        return None
    seal.check(NAME, generation)
    with open_ledger(generation) as db:
        return store.read_stamp(db, NAME)


def has_backlog(home: Home, tables: sqlite3.Connection) -> bool:
    with suppress(Damaged):
        if stamp := read_stamp(home):
            return store.position_of(tables, "tables").seq - stamp.position.seq > BATCH
    return True


def progress(home: Home) -> tuple[int, int]:
    """How many records the newest generation holds, and how many it still owes."""
    with suppress(Damaged, OSError, ValueError):
        newest = max(home.chroma.glob("*/ledger.db"), key=lambda path: path.stat().st_ctime)
        with open_ledger(newest.parent) as db:
            sql = "SELECT (SELECT count(DISTINCT id) FROM held), count(*) FROM owed"
            return tuple(db.execute(sql).fetchone())
    return 0, 0


def basis(home: Home, model: str) -> str:
    return f"{store.basis_for_indexes(home.tables)} {model}"
