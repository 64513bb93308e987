"""Embeddings by the digest of their text, which makes rebuilding the vector index cheap."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing

from memlog import database
from memlog.home import Home


def cached(home: Home, texts: Mapping[str, str], embed: Callable[[str], bytes]) -> dict[str, bytes]:
    """The embedding of each text, by its digest. Only the vector process calls this."""
    try:
        return _cached(home, texts, embed)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if not _is_damage(error):
            raise
        database.delete(home.embeddings)
        return _cached(home, texts, embed)


def keep_only(home: Home, digests: Iterable[str]) -> None:
    """Erase all others, since an embedding tells something of its text."""
    with closing(_open(home)) as db:
        db.execute("CREATE TEMP TABLE kept (digest TEXT PRIMARY KEY)")
        with database.transaction(db):
            db.executemany(
                "INSERT OR IGNORE INTO kept VALUES (?)", ((digest,) for digest in digests)
            )
            db.execute("DELETE FROM embeddings WHERE digest NOT IN kept")
        database.scrub(db)


def _cached(
    home: Home, texts: Mapping[str, str], embed: Callable[[str], bytes]
) -> dict[str, bytes]:
    with closing(_open(home)) as db:
        sql = "SELECT CAST(vector AS BLOB), checksum FROM embeddings WHERE digest = ?"
        found = {
            digest: vector
            for digest in texts
            for vector, checksum in db.execute(sql, (digest,))
            if vector and checksum == _checksum(digest, vector)
        }
        fresh = {digest: embed(text) for digest, text in texts.items() if digest not in found}
        if fresh:
            with database.transaction(db):
                db.executemany(
                    "REPLACE INTO embeddings VALUES (?1, ?2, checksum(?1, ?2))", fresh.items()
                )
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
        db.execute("CREATE TABLE IF NOT EXISTS embeddings (digest TEXT PRIMARY KEY, vector BLOB)")
        db.create_function("checksum", 2, _checksum)
        if len(db.execute("PRAGMA table_info(embeddings)").fetchall()) == 2:
            with database.transaction(db):  # the first release's cache is too costly to drop
                db.execute("ALTER TABLE embeddings ADD checksum INTEGER")
                db.execute("UPDATE embeddings SET checksum = checksum(digest, vector)")
    except BaseException:
        db.close()
        raise
    return db
