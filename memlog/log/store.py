"""Reading and appending."""

import logging
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, Unpack, cast

import msgspec

from memlog import clock, database, problems
from memlog.database import IN_LIST, as_list
from memlog.errors import MemlogError
from memlog.events import Body, Event, Place, Purged
from memlog.events.clocks import ClockSetBack
from memlog.home import Home
from memlog.log import checksums, losses
from memlog.log.container import INSERT, LogDamaged, flaw_in, open_container, origin_of
from memlog.log.copies import MESSAGE_TAGS, is_copy_of
from memlog.log.edits import is_edit
from memlog.log.filters import Filter, to_sql
from memlog.log.rows import Row, to_event, to_place
from memlog.log.tombstones import TOMBSTONE_TAGS, Tombstones, inputs_of
from memlog.text import counted, first_few

B = TypeVar("B", bound=Body)

logger = logging.getLogger(__name__)
T = TypeVar("T")

DAMAGE = "log"  # the topic of the problem
LOCK_TIMEOUT = 10.0
_OUTLINE = f"{', '.join(Row._fields[:-1])}, CASE WHEN payload NOTNULL THEN '' END"


class Position(NamedTuple):
    """The key tells a restored log from the one that had this `seq` before."""

    seq: int = 0
    key: str = ""


class Erasures(NamedTuple):
    in_force: Tombstones
    purged: Tombstones


class EventLog:
    """Its readers pass over a damaged row, and report it."""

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
        return self.last_of(newest_first=True, limit=1) or Position()

    def last_of(self, **wanted: Unpack[Filter]) -> Position | None:
        """Damaged rows count too, so that a reader gets past them."""
        where, values = to_sql(wanted)
        sql = f"SELECT seq, CAST(coalesce(key, '') AS BLOB) FROM events WHERE {where}"
        for seq, key in self._query(sql, *values)[-1:]:
            return Position(seq, key.decode(errors="replace"))
        return None

    def holds(self, position: Position) -> bool:
        return position == (self.last_of(seqs=[position.seq]) or Position())

    def short_of(self, position: Position) -> int:
        """How many events it has lost at least, if it once reached that position."""
        return 0 if self.holds(position) else max(position.seq - self.head().seq, 1)

    def lost(self) -> int:
        """From its end, since the last write."""
        witness = losses.witness(self.home)
        return self.short_of(Position(*witness[:2])) if witness else 0

    def notice_loss(self) -> None:
        """Every write does this too, before new events take the places of the lost ones."""
        if self.lost():
            with self._writing():
                pass

    def count(self, after: int = 0) -> int:
        if after:
            return int(self._query("SELECT count(*) FROM events WHERE seq > ?", after)[0][0])
        return int(self._query("SELECT count(*) FROM events")[0][0])

    def count_through(self, seq: int) -> int:
        # Counting all is quick, since it reads an index alone.
        sql = "SELECT (SELECT count(*) FROM events) - (SELECT count(*) FROM events WHERE seq > ?)"
        return int(self._query(sql, seq)[0][0])

    def rows(self, **wanted: Unpack[Filter]) -> Iterator[Row]:
        return self._sound(*to_sql(wanted))

    def outlines(self, **wanted: Unpack[Filter]) -> Iterator[Row]:
        """Rows with an empty payload in place of each real one, which is quicker."""
        return self._select(Row._make, _OUTLINE, *to_sql(wanted))

    def events(self, **wanted: Unpack[Filter]) -> Iterator[Event]:
        """The rows that hold something that this version can read."""
        kinds = tuple(wanted.get("kinds", [Body]))
        for row in self.rows(**wanted):
            try:
                if event := to_event(row):
                    if not isinstance(event.body, kinds):
                        raise LogDamaged(self.home, "an index leads to the wrong event")
                    yield event
            except msgspec.DecodeError as error:
                logger.warning("Event #%d can't be read: %s", row.seq, error)

    def of_type(self, *kinds: type[B], session: str | None = None) -> Iterator[Event[B]]:
        wanted: Filter = {} if session is None else {"sessions": [session]}
        return cast(Iterator[Event[B]], self.events(**wanted | {"kinds": kinds}))

    def places(self, *kinds: type[Body]) -> dict[Place, int]:
        """Each place of such events, with the time of the first."""
        sql = f"SELECT min(seq) FROM events WHERE type {IN_LIST} GROUP BY place"
        seqs = [seq for (seq,) in self._query(sql, as_list(kind.tag() for kind in kinds))]
        return {to_place(row.place): row.at for row in self.outlines(seqs=seqs) if row.place}

    def known(self, keys: Iterable[str]) -> set[str]:
        sql = f"SELECT key FROM events WHERE key {IN_LIST}"
        return {key for (key,) in self._query(sql, as_list(keys))}

    def tombstones(self) -> Erasures:
        """Every append asks, and one may name many keys, so they are decoded once for a process."""
        sql = f"SELECT key FROM events WHERE type {IN_LIST} AND payload NOTNULL ORDER BY seq"
        keys = [key for (key,) in self._query(sql, as_list(TOMBSTONE_TAGS))]
        decoded, erasures = EventLog._decoded
        if decoded != (wanted := (self.home.path, *keys)):
            events = list(self.events(keys=keys))
            erasures = Erasures(
                Tombstones.in_force(events, self.origin), Tombstones.purged(events, self.origin)
            )
            if len(events) == len(keys):  # or a repair would go unnoticed
                EventLog._decoded = wanted, erasures
        return erasures

    def _sound(self, where: str, values: Sequence[object] = ()) -> Iterator[Row]:
        for row, is_sound in self._select(checksums.judge, "*", where, values):
            if is_sound:
                yield row
            elif DAMAGE not in problems.current(self.home):
                problems.announce(self.home, DAMAGE, told_of_damage([row.seq]))

    def _select(
        self, read: Callable[[Any], T], columns: str, where: str, values: Sequence[object]
    ) -> Iterator[T]:
        sql = f"SELECT {columns} FROM events WHERE {where}"
        with self._explained():
            yield from map(read, self._db.execute(sql, values))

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
                if not row.origin and is_edit(row):
                    row = row._replace(at=max(row.at, self._time_after_edits(row)))
                is_late_copy = not row.origin and self._follows_blank(row)
                row = row._replace(seq=max(row.seq, last + 1), origin=row.origin or origin)
                if is_late_copy or purged.erases(row):
                    row = row.blank()
                if not self._db.execute(INSERT, (*row, checksums.checksum(row))).rowcount:
                    continue
                last = row.seq
                added += 1
                if row.type == ClockSetBack.tag():
                    purged = self.tombstones().purged
                elif row.type == Purged.tag():
                    # It may have been carried out before, but a backup has come back since.
                    self.home.purged.unlink(missing_ok=True)
        return added

    def _time_after_edits(self, edit: Row) -> int:
        """Later than every edit here, and than what it is about, whichever clocks dated those."""
        own = self._sound("agent = 'memlog' ORDER BY at DESC")
        before = [*islice(filter(is_edit, own), 1), *self.rows(keys=inputs_of(edit))]
        return min(max((row.at + 1 for row in before), default=0), clock.LATEST)

    def _follows_blank(self, row: Row) -> bool:
        if row.type not in MESSAGE_TAGS:
            return False
        sql = f"""SELECT {_OUTLINE} FROM events INDEXED BY blank_events
                 WHERE session = ? AND type = ? AND payload IS NULL"""
        blanks = map(Row._make, self._query(sql, row.session, row.type))
        return any(is_copy_of(blank, row) for blank in blanks)

    def blank(self, keys: Iterable[str], damaged: Collection[int] = ()) -> None:
        """The only edit. The bytes may stay in the file until `scrub`.

        `damaged` rows are emptied too, since nobody can tell whose they are. They stay damaged.
        """
        keys = list(keys)
        crcs = dict.fromkeys(
            (*damaged, *(row.seq for row in self.outlines(keys=keys))), checksums.DAMAGED
        )
        crcs |= {row.seq: checksums.checksum(row.blank()) for row in self.rows(keys=keys)}
        sql = "UPDATE events SET payload = NULL, place = NULL, crc = ?2 WHERE seq = ?1"
        with self._writing():
            self._db.executemany(sql, crcs.items())

    def scrub(self) -> None:
        with self.home.lock("log", self.lock_timeout), self._explained():
            database.scrub(self._db)

    def verify(self) -> list[int]:
        """Reads all of it. Returns the seqs of damaged events, and raises LogDamaged for worse."""
        with self._explained():
            if flaw := flaw_in(self._db):
                raise LogDamaged(self.home, flaw)
        return self.damaged()

    def damaged(self) -> list[int]:
        with self._explained():
            return checksums.damaged(self._db)

    def has_damaged_tombstone(self) -> bool:
        tags = ", ".join(f"'{tag}'" for tag in TOMBSTONE_TAGS)
        with self._explained():
            return not all(sound for _, sound in checksums.judged(self._db, f"type IN ({tags})"))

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
            if lost := self.lost():
                losses.note(self.home, lost)
                self._bear_witness()
            with database.transaction(self._db):
                yield
            self._bear_witness()

    def _bear_witness(self) -> None:
        losses.bear_witness(self.home, losses.Witness(*self.head(), self.origin))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """So that nobody takes a failure of the log for damage to a projection."""
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if database.is_damage(error):
                raise LogDamaged(self.home, error) from error
            cure = database.cure(self.home.events)
            raise MemlogError(f"Can't use {self.home.events}: {error}. {cure}") from error


def told_of_damage(seqs: Sequence[int]) -> str:
    some = first_few([f"#{seq}" for seq in seqs], 5)
    return (
        f"The log has {counted(len(seqs), 'damaged event')} ({some}), which memlog passes over. "
        "Run `memlog salvage`, with `--backup FILE` if you have one."
    )


class Excerpt(EventLog):
    """Rows from elsewhere as a log in memory, so that one rule says what goes with what."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute(f"CREATE TABLE events ({', '.join(Row._fields)}, crc)")
        self._db.execute("CREATE INDEX events_by_session ON events (session)")
        self._db.executemany(INSERT, ((*row, checksums.checksum(row)) for row in rows))
