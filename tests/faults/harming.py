"""Harming one file of a small home at a time, and seeing what comes of it."""

import random
import shutil
import sqlite3
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from memlog import access, workers
from memlog.admin import backups, doctor, replaying, salvaging
from memlog.admin.status import status
from memlog.capture.consent import is_paused
from memlog.curation import correcting, purging
from memlog.curation.pausing import set_paused
from memlog.errors import FAILURES
from memlog.exchange import exporting
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.memories import MemoryStore
from memlog.projections import updating
from memlog.projections.records import all_records
from memlog.projections.vectors import cache
from memlog.recall.search.query import Query
from memlog.recall.search.searching import search
from tests.faults.machine import Session, forget, records

HEALED, REPORTED, WRONG = "healed or harmless", "reported", "silently wrong"
CHECKS = ("log", "tables", "keyword")


class Victim:
    """A home with a little of everything, as a kill left it: its last events are in the WAL."""

    def __init__(self, box, *, vectors=False):
        self.root, self.vectors = box.root, vectors
        home = box.home
        session = Session(box.project).prompt("Add a zebra page").edit("zoo.py")
        session.bash("pytest", error="1 failed").bash("pytest", "2 passed")
        session.reply("We decided on Redis.\n\nNext steps:\n1. Feed the zebra")
        session.prompt("Hush").prompt("Hidden")
        session.capture(home)
        forget(home, matching="Hush")
        purging.purge(home)
        forget(home, matching="Hidden")
        MemoryStore.in_home(home).remember("zebra-food", "hay")
        with EventLog(home), closing(sqlite3.connect(home.tables)) as reader:
            reader.execute("PRAGMA schema_version")
            correcting.correct(home, records(home, "observation")[0].id, "Drew a zebra")
            last = Session(box.project).prompt("Count the stripes")
            last.payloads[-1]["transcript_path"] = str(last.write(box.root))
            last.capture(home)
            set_paused(home, True)
            updating.update(home)
            if vectors:
                replaying.catch_up(home)
                workers.stop_all(home)
            self.template = Path(shutil.copytree(home.path, box.root / "template"))
        backups.back_up(home, box.root / "backup.db")
        self.expected = _observe(home)
        self.embeddings = _embeddings(home) if vectors else {}
        files = (path for path in self.template.rglob("*") if path.is_file())
        self.files = sorted(path.relative_to(self.template) for path in files)

    def trials(self, count, seed=0):
        """Every harm for every file. The databases, which have most to harm, get every other."""
        chance = random.Random(seed)
        everything = [(file, harm) for file in self.files for harm in HARMS]
        chance.shuffle(everything)
        databases = [
            Path(f"{name}.db{end}") for name in ("events", "memlog") for end in ("", "-wal")
        ]
        plan = (
            trial
            for each in cycle(everything)
            for trial in (each, (chance.choice(databases + databases[::2]), flip))
        )
        for number, (file, harm) in enumerate(islice(plan, count)):
            home = Home(shutil.copytree(self.template, self.root / f"trial-{number}"))
            how = harm(home.path / file, chance)
            yield file, how, self._outcome(home)
            shutil.rmtree(home.path)

    def _outcome(self, home):
        """What is reported must also be cured by what the report says."""
        try:
            is_right = _observe(home) == self.expected
        except FAILURES:
            is_right = False
        complaints = _complaints(home)
        if self.vectors and doctor.examine(home, only=["vectors"])[0].level != "ok":
            complaints.add("vectors")
        elif self.vectors and not self._vectors_are_right(home):
            return WRONG
        if not complaints:
            return HEALED if is_right else WRONG
        if "log" in complaints:
            salvaging.salvage(home, self.root / "backup.db")
        doctor.examine(home, only=CHECKS[1:], fix=True)
        assert _observe(home) == self.expected, "the cure failed"
        return REPORTED

    def _vectors_are_right(self, home):
        texts = {digest: digest for digest in self.embeddings}
        passing = ("SEAL", ".lock", "-wal", "-shm")
        return cache.cached(home, texts, self.embeddings.get) == self.embeddings and all(
            (home.path / file).read_bytes() == (self.template / file).read_bytes()
            for file in self.files
            if file.parts[0] == "chroma" and not file.name.endswith(passing)
        )


def flip(path, chance):
    """A byte that is in use, as far as being non-zero tells."""
    data = bytearray(path.read_bytes()) or bytearray(1)
    at = chance.choice([at for at, byte in enumerate(data) if byte] or [0])
    data[at] = chance.choice(sorted({0, 0xFF, data[at] ^ 1 << chance.randrange(8)} - {data[at]}))
    path.write_bytes(data)
    return f"byte {at} set to {data[at]}"


def truncate(path, chance):
    data = path.read_bytes()
    path.write_bytes(data[: chance.randrange(len(data) or 1)])
    return f"cut to {path.stat().st_size}"


def empty(path, chance):
    path.write_bytes(b"")
    return "emptied"


def delete(path, chance):
    path.unlink()
    return "deleted"


HARMS = (flip, truncate, empty, delete)


def _observe(home):
    found = [
        [hit.id for hit in search(home, Query(text=word, mode="keyword")).results]
        for word in ("zebra", "stripes", "pytest", "hidden")
    ]
    rows = access.read(home, lambda db: sorted(map(repr, all_records(db))))
    with EventLog(home) as log:
        return found, rows, list(exporting.export(home)), is_paused(log), log.origin


def _complaints(home):
    status(home)
    return {f.check for f in doctor.examine(home, only=CHECKS) if f.level != "ok"} & set(CHECKS)


def _embeddings(home):
    with closing(sqlite3.connect(home.embeddings)) as db:
        digests = [digest for (digest,) in db.execute("SELECT digest FROM embeddings")]
    return cache.cached(home, dict.fromkeys(digests, ""), None)
