"""Asking the keyword index: BM25 of records and of whole sessions, with the project's own IDF.

Scores are divided by the query's weight, so that they mean the same for every query: about 1 for
a record that has each word once, and little for one that has only the commonest.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import tantivy
from tantivy import FieldType, Occur, Order, Query

from memlog.projections.keyword import analysis
from memlog.projections.keyword.documents import GLOBAL
from memlog.projections.records import Filters
from memlog.search import thesaurus
from memlog.search.terms import Term, Terms

_FIELD_WEIGHTS = {"text": 1.0, "input": 0.25, "output": 0.25}
_PAIR_WEIGHT = 0.5
_RELATED_WEIGHT = 0.75
_MAX_PAIRS = 12  # phrases are the costly part of a query
_MAX_SESSIONS = 100  # for each word, those that use it most
_MAX_COMPLETIONS = 5
_SHORTEST_START = 4  # characters of a half-typed word
_K1, _B = 3.0, 0.75  # BM25's constants for a session, where a word's tenth use still says something

_Hits = list[tuple[float, tantivy.DocAddress]]


class Word(NamedTuple):
    """A word of the query, as the searched projects know it."""

    term: Term
    weight: float
    forms: list[Term]  # itself, or what it is the start of; none if no record has either
    related: list[Term]  # other words for its subject, if any record has one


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
        self._required = [*self._scope, *self._restrictions(filters)]
        self.records = self._count(Query.all_query())  # in the searched projects
        self._clauses: list[Query] = []
        self._sayings: list[tuple[float, Callable[[], _Spread]]] = []  # counted only if needed
        self.words = [
            self._add_word(term, terms.typed.get(term, ""), expand) for term in terms.words
        ]
        self._weight = sum(word.weight for word in self.words) or 1
        for pair in terms.pairs[:_MAX_PAIRS]:
            self._add_pair(pair)

    @property
    def familiarity(self) -> float:
        """The share of the query's weight that lies in subjects which those records speak of."""
        return sum(word.weight for word in self.words if word.forms or word.related) / self._weight

    def occur(self, phrases: Sequence[Term]) -> bool:
        return bool(self._search(Query.all_query(), phrases, 1))

    def of_records(self, phrases: Sequence[Term], limit: int) -> dict[int, float]:
        """The best that pass the filters and have the phrases, by id."""
        if not any(word.forms or word.related for word in self.words):
            return {}
        return self._shares(self._search(_any(self._clauses), phrases, limit))

    def coverage(self, ids: Collection[int]) -> dict[int, float]:
        """The share of the query's weight that lies in the words which each record has."""
        query = _within(self._covering(False), [Query.term_set_query(self._schema, "id", [*ids])])
        return self._shares(self._searcher.search(query, len(ids), False).hits) if ids else {}

    def best_covered(self, phrases: Sequence[Term], limit: int) -> dict[int, float]:
        """The same of the records that have most, where related words count too."""
        return self._shares(self._search(self._covering(True), phrases, limit))

    def by_date(self, phrases: Sequence[Term], limit: int, *, newest: bool) -> list[int]:
        """The ids of the newest or oldest that have every word, however they would score."""
        if not self.words:
            return []
        every = [*self._demands(phrases), *(self._as(word.forms) for word in self.words)]
        query, order = _within(Query.all_query(), every), Order.Desc if newest else Order.Asc
        hits = self._searcher.search(query, limit, False, order_by_field="at", order=order).hits
        return self._ids(hits)

    @cached_property
    def of_sessions(self) -> dict[int, float]:
        """By session number. A session is a document, and each record that says a word one use."""
        sizes = self._spread(Query.all_query(), self._searcher.num_docs).by_session
        usual = self.records / (len(sizes) or 1)
        scores: dict[int, float] = defaultdict(float)
        for weight, spread in self._sayings:
            for session, uses in spread().by_session.items():
                damping = _K1 * (1 - _B + _B * sizes[session] / usual)
                scores[session] += weight / self._weight * uses / (uses + damping)
        return scores

    def _add_word(self, term: Term, typed: str, expand: bool) -> Word:
        forms = [term]
        if not (count := self._count(self._as(forms))):
            forms = self._completions(typed)
            count = self._count(self._as(forms))
        weight = _idf(count, self.records)
        ways = [self._anywhere(form, weight) for form in forms]
        said = self._as((), forms)
        related = thesaurus.related(term) if expand else []
        subject = self._spread(self._as((), [*forms, *related])) if related else None
        if subject and subject.total > self._count(said):
            # As rare as the subject is, whichever word is used for it.
            rarity = min(weight, _idf(subject.total, self.records))
            weight = weight if count else rarity
            ways += [self._in("text", other, _RELATED_WEIGHT * rarity) for other in related]
            if subject.total > count * 2:  # it mostly goes by those other words
                self._sayings.append((_RELATED_WEIGHT * rarity, lambda: subject))
        else:
            related = []
        if ways:
            self._clauses.append(Query.disjunction_max_query(ways))
            self._sayings.append((weight, lambda: self._spread(said)))
        return Word(term, weight, forms, related)

    def _completions(self, start: str) -> list[Term]:
        """The commonest words that begin so. Tool text has only stems, which will do for a hash."""
        if len(start) < _SHORTEST_START:
            return []
        scope = _within(Query.all_query(), self._scope)
        for field in ("spelling", "input", "output"):
            if found := self._searcher.terms_with_prefix(field, start, scope, _MAX_COMPLETIONS):
                words = [word for word, _ in found]
                stems = analysis.tokens(" ".join(words)) if field == "spelling" else words
                return [(stem,) for stem in dict.fromkeys(stems)]
        return []

    def _add_pair(self, pair: Term) -> None:
        said = self._spread(self._in("text", pair))
        weight = _PAIR_WEIGHT * _idf(said.total, self.records)
        self._clauses.append(self._anywhere(pair, weight))
        self._sayings.append((weight, lambda: said))

    def _covering(self, related: bool) -> Query:
        return _any(
            Query.const_score_query(self._as(word.forms, word.related * related), word.weight)
            for word in self.words
        )

    def _as(self, anywhere: Iterable[Term], in_wording: Iterable[Term] = ()) -> Query:
        """Any of these terms, unweighted."""
        places = [(field, term) for term in anywhere for field in _FIELD_WEIGHTS]
        places += (("text", term) for term in in_wording)
        return _any(self._term(field, term) for field, term in places)

    def _anywhere(self, term: Term, weight: float) -> Query:
        return _any(
            self._in(field, term, weight * share) for field, share in _FIELD_WEIGHTS.items()
        )

    def _in(self, field: str, term: Term, weight: float = 1) -> Query:
        """`weight` replaces tantivy's IDF, which differs by field and counts every project."""
        counts = [self._searcher.doc_freq(field, token) for token in term]
        theirs = sum(_idf(count, max(count, self._searcher.num_docs)) for count in counts)
        return Query.boost_query(self._term(field, term), weight / theirs)

    def _term(self, field: str, term: Term) -> Query:
        if len(term) > 1:
            return Query.phrase_query(self._schema, field, list(term))
        return Query.term_query(self._schema, field, term[0], index_option="freq")

    def _search(self, query: Query, phrases: Sequence[Term], limit: int) -> _Hits:
        return self._searcher.search(_within(query, self._demands(phrases)), limit, False).hits

    def _demands(self, phrases: Sequence[Term]) -> list[Query]:
        return [*self._required, *(self._as([phrase]) for phrase in phrases)]

    def _shares(self, hits: _Hits) -> dict[int, float]:
        return dict(zip(self._ids(hits), (score / self._weight for score, _ in hits), strict=True))

    def _ids(self, hits: _Hits) -> list[int]:
        ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        return [int(id_ or 0) for id_ in ids]

    def _count(self, query: Query) -> int:
        found = self._searcher.search(_within(query, self._scope), 1)
        return int(found.count)  # type: ignore[attr-defined]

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
        """As a union, since a set query would list all of its records anew for every count."""
        terms = (Query.term_query(self._schema, field, value, "basic") for value in values or ())
        return [] if values is None else [_any(terms)]


def _idf(matching: int, records: int) -> float:
    return math.log(1 + (records - matching + 0.5) / (matching + 0.5))


def _any(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _within(query: Query, required: Sequence[Query]) -> Query:
    unscored = (Query.const_score_query(each, 0) for each in required)
    return Query.boolean_query([(Occur.Must, part) for part in (query, *unscored)])
