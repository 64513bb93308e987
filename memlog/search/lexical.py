"""Asking the keyword index: BM25 of records and of whole sessions, with the project's own IDF.

Scores are divided by the query's weight, so that they mean the same for every query: about 1 for
a record that has each word once, and little for one that has only the commonest.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import tantivy
from tantivy import FieldType, Occur, Order, Query

from memlog.projections.keyword.documents import GLOBAL
from memlog.projections.records import Filters
from memlog.search import thesaurus
from memlog.search.terms import Term, Terms

_FIELD_WEIGHTS = {"text": 1.0, "input": 0.25, "output": 0.25}
_PAIR_WEIGHT = 0.5
_RELATED_WEIGHT = 0.75
_MAX_PAIRS = 12  # phrases are the costly part of a query
_MAX_SESSIONS = 100  # for each word, those that use it most
_K1, _B = 1.2, 0.75  # BM25's usual constants, as tantivy has them


class _Spread(NamedTuple):
    """How many records match, in all and by session."""

    total: int
    by_session: dict[int, int]


class Keywords:
    """One query against one snapshot of the index. `expand` lets related words match too."""

    def __init__(self, index: tantivy.Index, terms: Terms, filters: Filters, expand: bool) -> None:
        self._schema, self._searcher = index.schema, index.searcher()
        projects = filters.projects and [id_ or GLOBAL for id_ in filters.projects]
        self._scope = self._among("project", projects)
        counted = [*terms.words, *terms.pairs[:_MAX_PAIRS]]
        with ThreadPoolExecutor(2) as pool:  # counting is the slow part, and tantivy frees the GIL
            found = pool.map(self._spread, [self._anywhere(term) for term in counted])
            self._sizes = self._spread(Query.all_query(), self._searcher.num_docs)
            spreads = dict(zip(counted, found, strict=True))
        self._required = [*self._scope, *self._restrictions(filters)]
        self._words = terms.words
        self._clauses: list[Query] = []
        self._spreads: list[tuple[float, _Spread]] = []
        self._weight = self._known_weight = 0.0
        self.related: list[Term] = []
        for word in terms.words:
            self._add_word(word, spreads[word], thesaurus.related(word) if expand else [])
        for pair in terms.pairs[:_MAX_PAIRS]:
            self._add_pair(pair, spreads[pair])

    @property
    def records(self) -> int:
        """How many the searched projects have."""
        return self._sizes.total

    @property
    def familiarity(self) -> float:
        """The share of the query's weight that lies in words which those records use."""
        return self._known_weight / (self._weight or 1)

    def occur(self, phrases: Sequence[Term]) -> bool:
        return bool(self._search(Query.all_query(), phrases, 1))

    def of_records(self, phrases: Sequence[Term], limit: int) -> dict[int, float]:
        """The best that pass the filters and have the phrases, by id."""
        hits = self._search(_any(self._clauses), phrases, limit)
        return dict(zip(self._ids(hits), (score / self._weight for score, _ in hits), strict=True))

    def by_date(self, phrases: Sequence[Term], limit: int, *, newest: bool) -> list[int]:
        """The ids of the newest or oldest that have every word, however they would score."""
        if not self._words:
            return []
        query = _within(Query.all_query(), self._demands([*self._words, *phrases]))
        order = Order.Desc if newest else Order.Asc
        hits = self._searcher.search(query, limit, False, order_by_field="at", order=order).hits
        return self._ids(hits)

    def of_sessions(self) -> dict[int, float]:
        """By session number. A session is a document, and each record that has a word one use."""
        sizes = self._sizes.by_session
        usual = self._sizes.total / (len(sizes) or 1)
        scores: dict[int, float] = defaultdict(float)
        for weight, spread in self._spreads:
            for session, uses in spread.by_session.items():
                damping = _K1 * (1 - _B + _B * sizes[session] / usual)
                scores[session] += weight / self._weight * uses / (uses + damping)
        return scores

    def _add_word(self, word: Term, spread: _Spread, related: list[Term]) -> None:
        weight = _idf(spread.total, self.records)
        ways = [self._anywhere(word, weight)] if spread.total else []
        if related:
            subject = self._spread(_any(self._in("text", term) for term in (word, *related)))
            if subject.total:
                # As rare as the subject is, whichever word is used for it.
                lesser = _RELATED_WEIGHT * min(weight, _idf(subject.total, self.records))
                ways += [self._in("text", term, lesser) for term in related]
                self.related += related
                if subject.total > spread.total * 2:  # it mostly goes by those other words
                    self._spreads.append((lesser, subject))
        self._weight += weight
        if ways:
            self._known_weight += weight
            self._clauses.append(Query.disjunction_max_query(ways))
            self._spreads.append((weight, spread))

    def _add_pair(self, pair: Term, spread: _Spread) -> None:
        if spread.total:
            weight = _PAIR_WEIGHT * _idf(spread.total, self.records)
            self._clauses.append(self._anywhere(pair, weight))
            self._spreads.append((weight, spread))

    def _anywhere(self, term: Term, weight: float = 1) -> Query:
        return _any(
            self._in(field, term, weight * share) for field, share in _FIELD_WEIGHTS.items()
        )

    def _in(self, field: str, term: Term, weight: float = 1) -> Query:
        """`weight` replaces tantivy's IDF, which differs by field and counts every project."""
        counts = [self._searcher.doc_freq(field, token) for token in term]
        query = (
            Query.phrase_query(self._schema, field, list(term))
            if len(term) > 1
            else Query.term_query(self._schema, field, term[0], index_option="freq")
        )
        theirs = sum(_idf(count, max(count, self._searcher.num_docs)) for count in counts)
        return Query.boost_query(query, weight / theirs)

    def _search(
        self, query: Query, phrases: Sequence[Term], limit: int
    ) -> list[tuple[float, tantivy.DocAddress]]:
        return self._searcher.search(_within(query, self._demands(phrases)), limit, False).hits

    def _demands(self, terms: Sequence[Term]) -> list[Query]:
        return [*self._required, *map(self._anywhere, terms)]

    def _ids(self, hits: list[tuple[float, tantivy.DocAddress]]) -> list[int]:
        ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        return [int(id_ or 0) for id_ in ids]

    def _spread(self, query: Query, sessions: int = _MAX_SESSIONS) -> _Spread:
        # Each segment reports all of its sessions, so that the counts are exact.
        terms = {"field": "session", "size": sessions, "segment_size": self._searcher.num_docs}
        found = self._searcher.aggregate(_within(query, self._scope), {"s": {"terms": terms}})["s"]
        counts = {int(bucket["key"]): bucket["doc_count"] for bucket in found["buckets"]}
        return _Spread(sum(counts.values()) + found["sum_other_doc_count"], counts)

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

    def _among(self, field: str, values: Sequence[str] | None) -> list[Query]:
        return [] if values is None else [Query.term_set_query(self._schema, field, list(values))]


def _idf(matching: int, records: int) -> float:
    return math.log(1 + (records - matching + 0.5) / (matching + 0.5))


def _any(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _within(query: Query, required: Sequence[Query]) -> Query:
    unscored = (Query.const_score_query(each, 0) for each in required)
    return Query.boolean_query([(Occur.Must, part) for part in (query, *unscored)])
