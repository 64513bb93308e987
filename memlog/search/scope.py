"""The searched projects' part of one snapshot of the keyword index: matching and counting in it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import tantivy
from tantivy import FieldType, Occur, Order, Query

from memlog.projections.keyword.documents import GLOBAL
from memlog.projections.records import Filters
from memlog.search.terms import Term


class Spread(NamedTuple):
    """How many records match, in all and by session number."""

    total: int
    by_session: dict[int, int]


class Scope:
    """Counts are of all the projects' records. What is found also passes the other filters."""

    def __init__(self, index: tantivy.Index, filters: Filters) -> None:
        self._schema, self._searcher = index.schema, index.searcher()
        projects = filters.projects and [id_ or GLOBAL for id_ in filters.projects]
        self._projects = self._among("project", projects)
        self._filters = [*self._projects, *self._restrictions(filters)]

    def term(self, field: str, term: Term) -> Query:
        if len(term) > 1:
            return Query.phrase_query(self._schema, field, list(term))
        return Query.term_query(self._schema, field, term[0], index_option="freq")

    def weighted(self, field: str, term: Term, weight: float) -> Query:
        """`weight` replaces tantivy's IDF, which differs by field and counts every project."""
        counts = [self._searcher.doc_freq(field, token) for token in term]
        theirs = sum(idf(count, max(count, self._searcher.num_docs)) for count in counts)
        return Query.boost_query(self.term(field, term), weight / theirs)

    def best(self, query: Query, required: Sequence[Query], limit: int) -> dict[int, float]:
        """Scores by id."""
        return self._scores(_within(query, [*self._filters, *required]), limit)

    def scores_of(self, query: Query, ids: Sequence[int]) -> dict[int, float]:
        return self._scores(_within(query, self._among("id", ids)), len(ids)) if ids else {}

    def by_date(self, required: Sequence[Query], limit: int, *, newest: bool) -> list[int]:
        query = _within(Query.all_query(), [*self._filters, *required])
        order = Order.Desc if newest else Order.Asc
        hits = self._searcher.search(query, limit, False, order_by_field="at", order=order).hits
        return self._ids(hits)

    def count(self, query: Query) -> int:
        unscored = Query.const_score_query(_within(query, self._projects), 0)
        return int(self._searcher.search(unscored, 1).count)  # type: ignore[attr-defined]

    def spread(self, query: Query, sessions: int = 0) -> Spread:
        """By the so many sessions that have most, or by all."""
        every = self._searcher.num_docs  # each segment reports all of its own, for exact counts
        terms = {"field": "session", "size": sessions or every, "segment_size": every}
        found = self._searcher.aggregate(_within(query, self._projects), {"s": {"terms": terms}})
        counts = {int(bucket["key"]): bucket["doc_count"] for bucket in found["s"]["buckets"]}
        return Spread(sum(counts.values()) + found["s"]["sum_other_doc_count"], counts)

    def starting(self, field: str, start: str, limit: int) -> list[str]:
        """The commonest tokens that begin so."""
        among = _within(Query.all_query(), self._projects)
        return [token for token, _ in self._searcher.terms_with_prefix(field, start, among, limit)]

    def _scores(self, query: Query, limit: int) -> dict[int, float]:
        hits = self._searcher.search(query, limit, False).hits
        return dict(zip(self._ids(hits), (score for score, _ in hits), strict=True))

    def _ids(self, hits: list[tuple[float, tantivy.DocAddress]]) -> list[int]:
        ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        return [int(id_ or 0) for id_ in ids]

    def _restrictions(self, filters: Filters) -> list[Query]:
        queries = [
            *self._among("type", filters.types or None),
            *self._among("file", filters.files),
            *self._among("agent", [filters.agent] if filters.agent else None),
        ]
        if filters.since is not None or filters.until is not None:
            bounds = filters.since, filters.until
            queries.append(Query.range_query(self._schema, "at", FieldType.Integer, *bounds))
        return queries

    def _among(self, field: str, values: Sequence[str | int] | None) -> list[Query]:
        """As a union, since a set query would list all of its records anew for every count."""
        terms = (Query.term_query(self._schema, field, value, "basic") for value in values or ())
        return [] if values is None else [any_of(terms)]


def idf(matching: int, records: int) -> float:
    return math.log(1 + (records - matching + 0.5) / (matching + 0.5))


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _within(query: Query, required: Sequence[Query]) -> Query:
    unscored = (Query.const_score_query(each, 0) for each in required)
    return Query.boolean_query([(Occur.Must, part) for part in (query, *unscored)])
