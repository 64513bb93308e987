"""Reading and appending."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, Unpack

import msgspec

from memlog import database
from memlog.database import IN_LIST, as_list
from memlog.errors import MemlogError
from memlog.events import Body, Event, Purged
from memlog.home import Home
from memlog.log.container import LogDamaged, open_container, origin_of
from memlog.log.copies import MESSAGE_TAGS, is_copy_of
from memlog.log.filters import Filter, to_sql
from memlog.log.rows import Row, to_event
from memlog.log.tombstones import TOMBSTONE_TAGS, Tombstones

logger = logging.getLogger(__name__)

LOCK_TIMEOUT = 10.0
INSERT = f"INSERT OR IGNORE INTO events VALUES ({', '.join('?' * len(Row._fields))})"
_OUTLINE = f"{', '.join(Row._fields[:-1])}, iif(payload ISNULL, NULL, '')"


class Position(NamedTuple):
    """The key tells a restored log from the one that had this `seq` before."""

    seq: int = 0
    key: str = ""


class Erasures(NamedTuple):
    in_force: Tombstones
    purged: Tombstones


class EventLog:
    _decoded: ClassVar[tuple[object, Erasures]] = None, Erasures(Tombstones(), Tombstones())

    def __init__(self, home: Home, lock_timeout: float = LOCK_TIMEOUT) -> None:
        self.home = home
        self.lock_timeout = lock_timeout
        with self._explained():
            self._db = open_container(home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @cached_property
    def origin(self) -> str:
        return origin_of(self.home)

    def head(self) -> Position:
        last = self._query("SELECT seq, key FROM events ORDER BY seq DESC LIMIT 1")
        return Position(*last[0]) if last else Position()

    def holds(self, position: Position) -> bool:
        found = self._query("SELECT 1 FROM events WHERE seq = ? AND key = ?", *position)
        return bool(found) or position == Position()

    def count(self, after: int = 0) -> int:
        if after:
            return int(self._query("SELECT count(*) FROM events WHERE seq > ?", after)[0][0])
        return int(self._query("SELECT count(*) FROM events")[0][0])

    def count_through(self, seq: int) -> int:
        # Counting all is quick, since it reads an index alone.
        sql = "SELECT (SELECT count(*) FROM events) - (SELECT count(*) FROM events WHERE seq > ?)"
        return int(self._query(sql, seq)[0][0])

    def rows(self, **wanted: Unpack[Filter]) -> Iterator[Row]:
        return self._select("*", wanted)

    def outlines(self, **wanted: Unpack[Filter]) -> Iterator[Row]:
        """Rows with an empty payload in place of each real one, which is quicker."""
        return self._select(_OUTLINE, wanted)

    def events(self, **wanted: Unpack[Filter]) -> Iterator[Event]:
        """The rows that hold something that this version can read."""
        for row in self.rows(**wanted):
            try:
                if event := to_event(row):
                    yield event
            except msgspec.DecodeError as error:
                logger.warning("Event #%d can't be read: %s", row.seq, error)

    def of_type(self, *kinds: type[Body], session: str | None = None) -> Iterator[Event]:
        if session is None:
            return self.events(kinds=kinds)
        return self.events(kinds=kinds, sessions=[session])

    def with_keys(self, keys: Iterable[str]) -> Iterator[Event]:
        return self.events(keys=keys)

    def with_seqs(self, seqs: Iterable[int]) -> Iterator[Event]:
        return self.events(seqs=seqs)

    def known(self, keys: Iterable[str]) -> set[str]:
        sql = f"SELECT key FROM events WHERE key {IN_LIST}"
        return {key for (key,) in self._query(sql, as_list(keys))}

    def tombstones(self) -> Erasures:
        """Every append asks, and one may name many keys, so they are decoded once for a process."""
        sql = f"SELECT key FROM events WHERE type {IN_LIST} AND payload NOTNULL ORDER BY seq"
        keys = [key for (key,) in self._query(sql, as_list(TOMBSTONE_TAGS))]
        decoded, erasures = EventLog._decoded
        if decoded != (wanted := (self.home.path, *keys)):
            events = list(self.with_keys(keys))
            erasures = Erasures(Tombstones.in_force(events), Tombstones.purged(events))
            EventLog._decoded = wanted, erasures
        return erasures

    def _select(self, columns: str, wanted: Filter) -> Iterator[Row]:
        where, values = to_sql(wanted)
        sql = f"SELECT {columns} FROM events WHERE {where}"
        with self._explained():
            yield from map(Row._make, self._db.execute(sql, values))

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    def append(self, rows: Sequence[Row]) -> int:
        """Store rows durably, all or none, and count the new ones. Only the gate calls this.

        A row keeps its `seq` if the log hasn't passed it, so that an export keeps its ids.
        """
        if not rows:
            return 0
        origin, added = self.origin, 0
        with self._writing():
            purged = self.tombstones().purged
            last = self.head().seq
            for row in rows:
                if purged.erases(row) or (not row.origin and self._follows_blank(row)):
                    row = row.blank()
                row = row._replace(seq=max(row.seq, last + 1), origin=row.origin or origin)
                if self._db.execute(INSERT, row).rowcount:
                    last, added = row.seq, added + 1
                    if row.type == Purged.tag():
                        # It may have been carried out before, but a backup has come back since.
                        self.home.purged.unlink(missing_ok=True)
        return added

    def _follows_blank(self, row: Row) -> bool:
        if row.type not in MESSAGE_TAGS:
            return False
        sql = """SELECT * FROM events INDEXED BY blank_events
                 WHERE session = ? AND type = ? AND payload IS NULL"""
        blanks = map(Row._make, self._query(sql, row.session, row.type))
        return any(is_copy_of(blank, row) for blank in blanks)

    def blank(self, keys: Iterable[str]) -> int:
        """The only edit. The bytes stay in the file until `scrub`."""
        sql = f"""UPDATE events SET payload = NULL, place = NULL
                  WHERE key {IN_LIST} AND payload NOTNULL"""
        with self._writing():
            return self._db.execute(sql, (as_list(keys),)).rowcount

    def scrub(self) -> None:
        with self.home.lock("log", self.lock_timeout), self._explained():
            database.scrub(self._db)

    def verify(self) -> None:
        """Reads every page. Raises LogDamaged."""
        if (verdict := self._query("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise LogDamaged(self.home, " ".join(verdict.split()))

    def copy_to(self, path: Path) -> None:
        """A consistent copy in one file, taken while others go on writing."""
        with closing(database.connect(path, create=True)) as copy, self._explained():
            self._db.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self.home.lock("log", self.lock_timeout), self._explained():
            self._db.execute(f"PRAGMA busy_timeout = {self.lock_timeout * 1000:.0f}")
            self._db.execute("PRAGMA journal_mode = WAL")  # a restored backup isn't yet
            self._db.execute("PRAGMA synchronous = FULL")
            with database.transaction(self._db):
                yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """So that nobody takes a failure of the log for damage to a projection."""
        try:
            yield
        except sqlite3.Error as error:
            if database.is_damage(error):
                raise LogDamaged(self.home, error) from error
            raise MemlogError(
                f"Can't use {self.home.events}: {error}. Check the disk's free space, the "
                "file's permissions, and that no other program keeps it locked."
            ) from error


class Excerpt(EventLog):
    """Rows from elsewhere as a log in memory, so that one rule says what goes with what."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute(f"CREATE TABLE events ({', '.join(Row._fields)})")
        self._db.execute("CREATE INDEX events_by_session ON events (session)")
        marks = ", ".join("?" * len(Row._fields))
        self._db.executemany(f"INSERT INTO events VALUES ({marks})", rows)
