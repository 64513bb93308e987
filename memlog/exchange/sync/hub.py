"""The log on the server, which every home appends to and follows.

Writers take turns, by a lock that they hold until they commit. So positions become visible in
their order, and a reader that has seen one has seen all before it.
"""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import msgspec

from memlog.errors import MemlogError
from memlog.events import Body
from memlog.exchange.sync.connection import Connection
from memlog.log.export import from_line, to_line
from memlog.log.rows import Row, bodies
from memlog.log.store import Position
from memlog.log.tombstones import Tombstones

logger = logging.getLogger(__name__)

FORMAT = 1

# Bytes, because text can't hold a NUL and depends on the database's encoding.
_SCHEMA = f"""
CREATE TABLE memlog.hub (id uuid NOT NULL, format integer NOT NULL, scrubbed boolean NOT NULL);
INSERT INTO memlog.hub VALUES (gen_random_uuid(), {FORMAT}, true);
CREATE TABLE memlog.events (
    seq     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key     bytea NOT NULL,
    type    bytea NOT NULL,
    session bytea NOT NULL,
    at      bigint NOT NULL,
    erased  boolean NOT NULL DEFAULT false,
    line    bytea NOT NULL  -- as in an export
);
CREATE UNIQUE INDEX events_by_key ON memlog.events (sha256(key));  -- a key may be of any length
ALTER TABLE memlog.events ALTER line SET STATISTICS 0;  -- samples would outlive a purge
"""
_WRITERS_LOCK = int.from_bytes(b"memlog")
_HAS_KEY = "sha256(key) = ANY(%s)"


class Hub:
    def __init__(self, db: Connection) -> None:
        self._db = db
        if not self._exists():
            self._create()
        self.id, format_ = db.execute("SELECT id::text, format FROM memlog.hub").fetchall()[0]
        if format_ > FORMAT:
            raise MemlogError("A newer memlog set up the sync server. Upgrade memlog.")

    def holds(self, position: Position) -> bool:
        sql = "SELECT FROM memlog.events WHERE seq = %s AND key = %s"
        found = self._db.execute(sql, (position.seq, position.key.encode())).rowcount
        return bool(found) or position == Position()

    def positions(self, after: int, limit: int) -> list[Position]:
        sql = "SELECT seq, key FROM memlog.events WHERE seq > %s ORDER BY seq LIMIT %s"
        return [Position(seq, key.decode()) for seq, key in self._db.execute(sql, (after, limit))]

    def known(self, keys: Iterable[str]) -> set[str]:
        """Asks by digest, so the server learns no key that it doesn't have."""
        sql = f"SELECT key FROM memlog.events WHERE {_HAS_KEY}"
        return {key.decode() for (key,) in self._db.execute(sql, (_digests(keys),))}

    def with_seqs(self, seqs: Iterable[int]) -> list[Row]:
        return self._rows("seq = ANY(%s)", list(seqs))

    def of_type(self, *kinds: type[Body], after: int = 0) -> list[Row]:
        """Leaves out what is erased, as do the next two."""
        return self._rows("seq > %s AND type = ANY(%s) AND NOT erased", after, _tags(*kinds))

    def in_sessions(self, kind: type[Body], sessions: Iterable[str]) -> list[Row]:
        where = "type = ANY(%s) AND session = ANY(%s) AND NOT erased"
        return self._rows(where, _tags(kind), _encoded(sessions))

    def covered(self, tombstones: Tombstones) -> dict[str, str]:
        """The session of each event, by key, that they name outright. The homes find the rest."""
        found = self._db.execute(
            f"""SELECT key, session FROM memlog.events
                WHERE NOT erased AND ({_HAS_KEY} OR session = ANY(%s))""",
            (_digests(tombstones.keys), _encoded(tombstones.sessions)),
        )
        return {key.decode(): session.decode() for key, session in found}

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._db.transaction():
            # A laptop that falls asleep in here must not hold the other homes up.
            self._db.execute("SET LOCAL idle_in_transaction_session_timeout = '60s'")
            self._db.execute("SELECT pg_advisory_xact_lock(%s)", (_WRITERS_LOCK,))
            yield

    def append(self, rows: Sequence[Row]) -> int:
        """While `writing`. Counts the new ones: the first copy of a key stays, even once erased."""
        with self._db.cursor() as cursor:
            cursor.executemany(
                """INSERT INTO memlog.events (key, type, session, at, line)
                   VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING""",
                [(*_encoded((row.key, row.type, row.session)), row.at, _line(row)) for row in rows],
            )
            return max(cursor.rowcount, 0)

    def blank(self, keys: Iterable[str]) -> None:
        """While `writing`. The bytes stay in the table's files until `scrub`."""
        with self._db.cursor() as cursor:
            cursor.executemany(
                "UPDATE memlog.events SET erased = true, line = %s WHERE sha256(key) = sha256(%s)",
                [
                    (_line(row.blank()), row.key.encode())
                    for row in self._rows(_HAS_KEY, _digests(keys))
                ],
            )
        self._db.execute("UPDATE memlog.hub SET scrubbed = false")

    def scrub(self) -> None:
        """Rewrite the table, if anything was erased since the last time."""
        # A rewrite would keep the old rows for a transaction that can still see them.
        sql = """SELECT xmin FROM memlog.hub WHERE NOT scrubbed AND NOT EXISTS (
                     SELECT FROM pg_stat_activity WHERE datname = current_database()
                     AND age(backend_xmin) >= age(hub.xmin))"""
        if due := self._db.execute(sql).fetchone():
            before = self._file()
            self._db.execute("VACUUM FULL memlog.events")
            if self._file() == before:  # for anyone but the owner, it only warns
                raise MemlogError(
                    "The homes are in sync, but purged text is still in the server's files, since "
                    "only the owner of memlog.events may rewrite it. Sync once as that user, or "
                    "have the table handed over: `ALTER TABLE memlog.events OWNER TO …`."
                )
            # A purge during the rewrite gives the row a new xmin, and so keeps the flag down.
            self._db.execute("UPDATE memlog.hub SET scrubbed = true WHERE xmin::text = %s", due)

    def _file(self) -> object:
        return self._db.execute("SELECT pg_relation_filenode('memlog.events')").fetchone()

    def _rows(self, where: str, *values: object) -> list[Row]:
        sql = f"SELECT seq, line FROM memlog.events WHERE {where} ORDER BY seq"
        rows = []
        for seq, line in self._db.execute(sql, values, binary=True):
            try:
                rows.append(from_line(line))
            except (ValueError, RecursionError) as error:
                logger.warning("Event %d on the sync server can't be read: %s", seq, error)
        return rows

    def _exists(self) -> bool:
        sql = "SELECT FROM pg_tables WHERE (schemaname, tablename) = ('memlog', 'hub')"
        return bool(self._db.execute(sql).rowcount)

    def _create(self) -> None:
        with self.writing():
            # IF NOT EXISTS would refuse a user who was given the schema, and may create no other.
            if not self._db.execute("SELECT FROM pg_namespace WHERE nspname = 'memlog'").rowcount:
                self._db.execute("CREATE SCHEMA memlog")
            if not self._exists():
                self._db.execute(_SCHEMA)


def _line(row: Row) -> bytes:
    """Without its `seq`, so that it takes the next position in each home."""
    return msgspec.json.encode(to_line(row._replace(seq=0)))


def _encoded(texts: Iterable[str]) -> list[bytes]:
    return [text.encode() for text in texts]


def _digests(keys: Iterable[str]) -> list[bytes]:
    return [hashlib.sha256(key.encode()).digest() for key in keys]


def _tags(*kinds: type[Body]) -> list[bytes]:
    return _encoded(body.tag() for kind in kinds for body in bodies(kind))
