"""Embeddings by the digest of their text, which makes rebuilding the vector index cheap."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing

from memlog import database
from memlog.home import Home


def cached(home: Home, texts: Mapping[str, str], embed: Callable[[str], bytes]) -> dict[str, bytes]:
    """The embedding of each text, by its digest. Only the vector process calls this."""
    try:
        return _cached(home, texts, embed)
    except sqlite3.Error as error:
        if not database.is_damage(error):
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
        sql = "SELECT digest, vector FROM embeddings WHERE digest = ?"
        found = dict(row for digest in texts for row in db.execute(sql, (digest,)))
        fresh = {digest: embed(text) for digest, text in texts.items() if digest not in found}
        if fresh:
            with database.transaction(db):
                db.executemany("INSERT INTO embeddings VALUES (?, ?)", fresh.items())
    return found | fresh


def _open(home: Home) -> sqlite3.Connection:
    db = database.connect(home.embeddings, create=True)
    try:
        db.execute("CREATE TABLE IF NOT EXISTS embeddings (digest TEXT PRIMARY KEY, vector BLOB)")
    except BaseException:
        db.close()
        raise
    return db
