"""Embeddings by the digest of their text, which makes rebuilding the vector index cheap."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing

from memlog import database
from memlog.database import IN_LIST, as_list
from memlog.home import Home


def cached(
    home: Home, texts: Mapping[str, tuple[int, str]], embed: Callable[[str], bytes]
) -> dict[str, bytes]:
    """The embedding of each record's text, by its digest. Only the vector process calls this."""
    try:
        return _cached(home, texts, embed)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if not _is_damage(error):
            raise
        database.delete(home.embeddings)
        return _cached(home, texts, embed)


def erase(home: Home, ids: Iterable[int]) -> None:
    """Those that were made for these records, since an embedding tells something of its text."""
    try:
        with closing(_open(home)) as db:
            db.execute(f"DELETE FROM vectors WHERE record {IN_LIST}", (as_list(ids),))
            database.scrub(db)
    except sqlite3.DatabaseError:
        database.delete(home.embeddings)


def _cached(
    home: Home, texts: Mapping[str, tuple[int, str]], embed: Callable[[str], bytes]
) -> dict[str, bytes]:
    with closing(_open(home)) as db:
        sql = "SELECT CAST(vector AS BLOB), checksum FROM vectors WHERE digest = ?"
        found = {
            digest: vector
            for digest in texts
            for vector, checksum in db.execute(sql, (digest,))
            if vector and checksum == _checksum(digest, vector)
        }
        fresh = {digest: embed(text) for digest, (_, text) in texts.items() if digest not in found}
        if fresh:
            with database.transaction(db):
                rows = (
                    (d, texts[d][0], _checksum(d, vector), vector) for d, vector in fresh.items()
                )
                db.executemany("REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
    return found | fresh


def _is_damage(error: Exception) -> bool:
    """Our SQL is refused only if the file's schema is no longer what we wrote."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    return code == sqlite3.SQLITE_ERROR or (
        isinstance(error, sqlite3.Error) and database.is_damage(error)
    )


def _checksum(digest: str, vector: bytes) -> int:
    return zlib.crc32(vector, zlib.crc32(digest.encode()))


def _open(home: Home) -> sqlite3.Connection:
    db = database.connect(home.embeddings, create=True)
    try:
        db.execute("""CREATE TABLE IF NOT EXISTS vectors (
            digest TEXT PRIMARY KEY, record INTEGER, checksum INTEGER, vector BLOB)""")
        db.execute("DROP TABLE IF EXISTS embeddings")  # of other passages, and nobody knows whose
    except BaseException:
        db.close()
        raise
    return db
