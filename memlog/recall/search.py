"""Search. The indexes give ids and the tables give the text, so nothing forgotten can surface."""

import sqlite3
from collections.abc import Iterable

from memlog import problems
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.processes import VECTORS
from memlog.projections.records import Record, records_by_id, select_records
from memlog.projections.store import open_tables
from memlog.recall.filters import Filters
from memlog.recall.lexical import keyword_scores
from memlog.recall.projects import find_project, no_such_project
from memlog.recall.query import Hit, Query, Results
from memlog.recall.semantic import similarities
from memlog.text import one_line

_CANDIDATES = 200
_PATIENCE = {"hybrid": 3.0, "semantic": 30.0}  # seconds to wait for the vectors

Scored = tuple[Record, float]


def search(home: Home, query: Query) -> Results:
    with open_tables(home.tables) as db:
        project = find_project(db, query.project, query.folder)
        filters = Filters.of(db, query, project)
        if query.project and not project:
            return Results([], notice=no_such_project(query.project))
        depth = max(_CANDIDATES, query.offset + query.limit)
        ranked, degraded = (
            _rank(home, db, query, filters, depth)
            if query.text.strip()
            else (_browse(db, query, filters, depth), False)
        )
    if query.by_session:
        ranked = _best_of_each_session(ranked)
    if query.order != "relevance":
        ranked.sort(key=lambda scored: scored[0].at, reverse=query.order == "newest")
    hits = [_hit(record, score) for record, score in ranked[query.offset :][: query.limit]]
    return Results(hits, degraded, _why_degraded(home) if degraded else "")


def _rank(
    home: Home, db: sqlite3.Connection, query: Query, filters: Filters, depth: int
) -> tuple[list[Scored], bool]:
    lexical = keyword_scores(home, query.text, filters, depth) if query.mode != "semantic" else {}
    semantic = (
        similarities(home, query.text, filters, depth, _PATIENCE[query.mode])
        if query.mode != "keyword"
        else {}
    )
    if semantic is None and query.mode == "semantic":
        raise MemlogError(_why_degraded(home))
    best = max(lexical.values(), default=1)
    scores = {
        id_: lexical.get(id_, 0) / best + (semantic or {}).get(id_, 0)
        for id_ in lexical.keys() | (semantic or {})
    }
    records = filter(filters.admit, records_by_id(db, scores).values())
    ranked = sorted(
        ((record, scores[record.id]) for record in records), key=lambda s: (-s[1], -s[0].at)
    )
    return ranked, semantic is None


def _browse(db: sqlite3.Connection, query: Query, filters: Filters, depth: int) -> list[Scored]:
    where, values = filters.as_sql()
    direction = "ASC" if query.order == "oldest" else "DESC"
    return [
        (record, 0)
        for record in select_records(db, f"{where} ORDER BY at {direction} LIMIT ?", *values, depth)
    ]


def _best_of_each_session(ranked: Iterable[Scored]) -> list[Scored]:
    best: dict[str, Scored] = {}
    for record, score in ranked:
        best.setdefault(record.session_id or record.key, (record, score))
    return list(best.values())


def _why_degraded(home: Home) -> str:
    return problems.current(home).get(
        VECTORS,
        "The vector index did not answer in time, so only keyword search works. See `memlog status`.",
    )


def _hit(record: Record, score: float) -> Hit:
    return Hit(
        id=record.id,
        key=record.key,
        kind=record.kind,
        type=record.type,
        title=record.title,
        project=record.project,
        session_id=record.session_id,
        created_at=record.created_at,
        score=round(score, 4),
        source_id=record.source_id,
        agent=record.agent,
        reversed=record.reversed,
        snippet=one_line(record.text, 160),
        highlights=[],
    )
