"""A SQLite file whose rows have grown, shrunk and moved between pages."""

import random
import re
import subprocess
from contextlib import closing

from memlog import database


def test_no_deleted_byte_stays_or_comes_back_from_an_open_readers_cache(box, monkeypatch):
    chance, path, live, run = random.Random(1), box.root / "a.db", {}, subprocess.run
    db, reader = database.connect(path, create=True), database.connect(path)
    db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (id INTEGER PRIMARY KEY, text)")
    reader.execute("PRAGMA cache_size = 10000")

    def read():
        return dict(reader.execute("SELECT * FROM t"))

    def deleted_words():  # by another process, since closing the file would drop our locks
        data = run(["cat", *box.root.glob("a.db*")], capture_output=True).stdout.decode("latin-1")
        return set(re.findall(r"<\d{5}>", data)) - {text[:7] for text in live.values()}

    with closing(db), closing(reader):
        with database.transaction(db):
            for number in range(6000):
                id_, size = chance.randrange(2000), chance.choice([1, 3, 10, 30, 100, 1500])
                live[id_] = text = f"<{number:05}>" * size
                db.execute("REPLACE INTO t VALUES (?, ?)", (id_, text))
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        assert deleted_words()
        # It reads at the worst moment, just before the wiping.
        monkeypatch.setattr(subprocess, "run", lambda *a, **options: read() and run(*a, **options))

        database.scrub(db)
        for old, new in ((">", "!"), ("!", ">")):
            reader.execute("UPDATE t SET text = replace(text, ?, ?)", (old, new))

        assert (deleted_words(), read() == live, database.is_sound(path)) == (set(), True, True)
