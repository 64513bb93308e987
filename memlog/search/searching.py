"""Search. The indexes give ids and the tables give the text, so nothing forgotten can surface."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from memlog import access, problems
from memlog.errors import MemlogError
from memlog.extras import why_no_vectors
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.processes import VECTORS
from memlog.projections.follower import Damaged
from memlog.projections.keyword.projection import Keyword
from memlog.projections.records import (
    Filters,
    Record,
    by_date,
    calls_behind,
    raw_text,
    records_by_id,
)
from memlog.projections.registry import LIGHT
from memlog.projections.store import open_tables, position_of
from memlog.projections.vectors import ledger
from memlog.records.projects import find_project, no_such_project
from memlog.search import semantic
from memlog.search.filters import filters_of
from memlog.search.matching import WIDENING, Matcher
from memlog.search.query import Hit, Query, Results
from memlog.search.ranking import Scored, best_first
from memlog.search.snippets import Snippet, snippet
from memlog.search.terms import Term

_DEPTH = 300  # candidates from each index
_RERANKED = 20
_RERANKER_WEIGHT = 0.05  # its scores run from about -10 to 10
_RERANKER_PATIENCE = 2.0
_STILL_EMBEDDING = (
    "Some records can't be found by their meaning yet, as the vector index is still being built. "
    "`memlog catch-up` waits for it."
)


def search(home: Home, query: Query) -> Results:
    """Over all that has been handed over so far."""
    return access.when_current(home, lambda: search_as_indexed(home, query), LIGHT)


def search_as_indexed(home: Home, query: Query) -> Results:
    with open_tables(home.tables) as db:
        project = find_project(db, query.project, query.folder)
        filters = filters_of(db, query, project)
        if query.project and not project:
            return Results([], notice=no_such_project(query.project))
        if not query.text.strip():
            listed = _enough(query, lambda depth: _browse(db, query, filters, depth))
            return Results(_page(home, db, query, listed, [], []))
        with Keyword(home).opened() as index:
            matcher = Matcher(home, db, index, query, filters)
            ranked = _enough(query, matcher.ranked)
        if matcher.degraded and query.mode == "semantic":
            raise MemlogError(why_no_vectors() or _why_degraded(home))
        if matcher.reranks:
            ranked = _reranked(home, db, query.text, ranked)
        hits = _page(home, db, query, ranked, matcher.sought, matcher.related)
        if matcher.degraded:
            return Results(
                hits, degraded=True, notice="" if why_no_vectors() else _why_degraded(home)
            )
        is_partial = query.mode != "keyword" and _vectors_lag(home, db)
    return Results(hits, notice=matcher.notice or _STILL_EMBEDDING * is_partial)


def _enough(query: Query, look: Callable[[int], tuple[list[Scored], bool]]) -> list[Scored]:
    """Look ever deeper until the page is full: one long session may hold all the best records."""
    wanted = query.offset + query.limit
    depth = max(_DEPTH, wanted)
    while True:
        ranked, has_more = look(depth)
        if (
            not has_more
            or len(_best_of_each_session(ranked) if query.by_session else ranked) >= wanted
        ):
            return ranked
        depth *= WIDENING


def _browse(
    db: sqlite3.Connection, query: Query, filters: Filters, depth: int
) -> tuple[list[Scored], bool]:
    listed = by_date(db, filters, depth, oldest=query.order == "oldest")
    return [(outline, 0.0) for outline in listed], len(listed) == depth


def _reranked(home: Home, db: sqlite3.Connection, text: str, ranked: list[Scored]) -> list[Scored]:
    """The reranker only adds to the best records' scores, so they stay ahead of the rest."""
    records = records_by_id(db, (candidate.id for candidate, _ in ranked[:_RERANKED]))
    if len(records) < 2:
        return ranked
    passages = [record.wording[:1000] for record in records.values()]
    scores = semantic.relevance(home, semantic.Rerank(text, passages, _RERANKER_PATIENCE))
    gains = {id_: score - min(scores) for id_, score in zip(records, scores, strict=False)}
    return best_first((c, score + _RERANKER_WEIGHT * gains.get(c.id, 0)) for c, score in ranked)


def _best_of_each_session(ranked: Iterable[Scored]) -> list[Scored]:
    best: dict[str, Scored] = {}
    for candidate, score in ranked:
        best.setdefault(candidate.session, (candidate, score))
    return list(best.values())


def _page(
    home: Home,
    db: sqlite3.Connection,
    query: Query,
    ranked: list[Scored],
    sought: Sequence[Term],
    related: Sequence[Term],
) -> list[Hit]:
    if query.by_session:
        ranked = _best_of_each_session(ranked)
    if query.order != "relevance":
        ranked = sorted(ranked, key=lambda scored: scored[0].at, reverse=query.order == "newest")
    scores = {candidate.id: score for candidate, score in ranked[query.offset :][: query.limit]}
    records = records_by_id(db, scores)
    with EventLog(home) as log:
        return [
            _hit(record, score, snippet(_texts(log, record), sought, related))
            for id_, score in scores.items()
            if (record := records.get(id_))
        ]


def _texts(log: EventLog, record: Record) -> Iterator[str]:
    """Where a match may be, best to show first. The title is shown anyway."""
    yield "\n".join((record.text, *record.facts))
    yield record.title
    if record.kind == "observation" and not record.corrected:
        yield from map(raw_text, calls_behind(log, [record]).values())


def _vectors_lag(home: Home, db: sqlite3.Connection) -> bool:
    with suppress(Damaged):
        if stamp := ledger.read_stamp(home):
            return position_of(db, "summaries").seq - stamp.position.seq > ledger.BATCH
    return True


def _why_degraded(home: Home) -> str:
    return problems.current(home).get(
        VECTORS,
        "The vector index did not answer in time, so only keyword search works. "
        "See `memlog status`.",
    )


def _hit(record: Record, score: float, shown: Snippet) -> Hit:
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
        snippet=shown.text,
        highlights=shown.highlights,
    )
