"""What memlog holds, how much it has compressed, and what that has cost."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from memlog import access, problems
from memlog.curation.lessons import listed
from memlog.distill import TOPIC, spending
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections import records
from memlog.projections.tables import lessons, observations, projects, sessions
from memlog.recall.context.told import Totals, totals
from memlog.settings import load_settings
from memlog.text import estimate_tokens


class Compression(Struct):
    calls: int
    raw: int  # characters of tool text, before it was cut
    notes: int  # characters of title, narrative and facts
    ratio: float | None  # None until there is a call


class DistillerUse(Struct):
    compressor: str
    model: str
    daily_budget: int
    tokens_today: int
    tokens_total: int
    distilled_turns: int  # each part of a long turn counts
    failed_turns: int
    problem: str  # why it is paused, if it is


class Lessons(Struct):
    written: int
    tokens: int
    standing: int


class Stats(Struct):
    events: int
    projects: int
    sessions: int
    kinds: dict[str, int]  # records
    types: dict[str, int]  # observations, the most frequent first
    compression: Compression
    distiller: DistillerUse
    lessons: Lessons
    told: Totals
    disk: dict[str, int]  # bytes


def stats(home: Home) -> Stats:
    def read(db: sqlite3.Connection) -> Stats:
        calls, raw, notes = observations.sizes(db)
        written = [f"{m.said} {m.when}" for m in lessons.mentions_in(db, sessions.ids(db))]
        with EventLog(home) as log:
            return Stats(
                events=log.count(),
                projects=len(projects.all_projects(db)),
                sessions=len(sessions.ids(db)),
                kinds={kind: records.count(db, kind) for kind in records.TABLES},
                types=observations.count_by_type(db),
                compression=Compression(
                    calls, raw, notes, round(raw / notes, 1) if notes else None
                ),
                distiller=_distiller(log),
                lessons=Lessons(
                    len(written), sum(map(estimate_tokens, written)), len(listed(db, ""))
                ),
                told=totals(home, db),
                disk=_disk(home),
            )

    return access.read(home, read)


def _distiller(log: EventLog) -> DistillerUse:
    settings, total = load_settings(log.home), spending.spent(log)
    return DistillerUse(
        compressor=settings.compressor,
        model=settings.model,
        daily_budget=settings.daily_token_budget,
        tokens_today=spending.spent_today(log),
        tokens_total=total.tokens,
        distilled_turns=total.answered,
        failed_turns=total.failed,
        problem=problems.current(log.home).get(TOPIC, ""),
    )


def _disk(home: Home) -> dict[str, int]:
    components = {
        "log": [home.events],
        "tables": [home.tables],
        "keyword": [home.tantivy],
        "vectors": [home.chroma, home.embeddings],
        "spool": [home.spool, home.set_aside],
    }
    return {name: sum(map(_size, paths)) for name, paths in components.items()}


def _size(path: Path) -> int:
    """Of a folder, or of a database with its WAL."""
    files: Iterable[Path] = path.rglob("*") if path.is_dir() else path.parent.glob(f"{path.name}*")
    size = 0
    for file in files:
        with suppress(OSError):  # an index may merge its files meanwhile
            size += file.stat().st_size if file.is_file() else 0
    return size
