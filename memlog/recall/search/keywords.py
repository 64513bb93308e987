"""Asking the keyword index for turns. tantivy ranks them by BM25, with the project's own IDF.

Scores are divided by the query's weight, so that they mean the same for every query: about 1 for a
turn that has each word once, and little for one that has only the commonest.
"""

import heapq
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from tantivy import DocAddress, FieldType, Occur, Order, Query, Searcher

from memlog import languages
from memlog.projections.keyword import documents
from memlog.projections.records import Filters
from memlog.recall.search import thesaurus
from memlog.recall.search.terms import Term, Terms
from memlog.words import fold

SCHEMA = documents.schema()
DETAIL_WEIGHT = 0.2
RELATED_WEIGHT = 0.75
_PAIR_WEIGHT = 0.5
_MAX_PAIRS = 12  # phrases are the costly part of a query
_SAMPLE = 2000  # of the latest turns, in which a word's rarity is counted
_FEW_WORDS = 3  # a longer query has enough of its own to go by
_FLOAT_BITS = 24
_COMPLETIONS = 5
_SHORTEST_START = 4  # characters of a half-typed word


class Word(NamedTuple):
    """A word of the query, as the searched projects know it."""

    term: Term
    uses: int  # among the sample's turns
    weight: float
    forms: list[Term]  # itself, or what it is the start of; none if no turn has either
    stems: list[str]  # in other languages
    related: list[Term]  # other words for its subject


class _Clause(NamedTuple):
    field: str
    term: Term
    weight: float


class Keywords:
    """One query against one snapshot of the index. `expand` lets related words match too,
    and `exact` spares looking for what a word that nobody has said may stand for.
    """

    def __init__(
        self,
        shards: Sequence[Searcher],
        terms: Terms,
        filters: Filters,
        *,
        expand: bool = False,
        exact: bool = False,
    ) -> None:
        projects = filters.projects and [id_ or documents.GLOBAL for id_ in filters.projects]
        self._projects = _among("project", projects)
        self._filters = [*self._projects, *_restrictions(filters)]
        self._shards = [
            s for s in shards if not projects or any(s.doc_freq("project", p) for p in projects)
        ]
        self._sample: list[Searcher] = []
        self.turns = 0  # in the sample
        for shard in self._shards:
            if self.turns < _SAMPLE:
                self._sample.append(shard)
                self.turns += self._count(Query.all_query(), [shard])
        expand &= len(terms.words) <= _FEW_WORDS
        self._is_foreign = not languages.is_english(terms.subject)
        self._pairs = terms.pairs[:_MAX_PAIRS]
        self.words = [
            self._word(term, terms.typed.get(term, ""), expand, exact) for term in terms.words
        ]
        self.weight = sum(word.weight for word in self.words) or 1

    @property
    def familiarity(self) -> float:
        """The share of the query's weight that lies in subjects which those turns speak of."""
        return sum(w.weight for w in self.words if w.forms or w.stems or w.related) / self.weight

    def best(self, phrases: Sequence[Term], limit: int) -> dict[int, float]:
        """The scores of the best turns that pass the filters and have the phrases, by id."""
        clauses = [
            _Clause(field, term, word.weight * share / len(word.forms) ** 0.5)
            for word in self.words
            for term in word.forms
            for field, share in (("text", 1), ("detail", DETAIL_WEIGHT))
        ]
        for word in (each for each in self.words if each.related):  # as rare as its subject is
            uses = self._count(
                any_of(_term("text", t) for t in (word.term, *word.related)), self._sample
            )
            clauses += [
                _Clause("text", t, RELATED_WEIGHT * idf(uses, self.turns)) for t in word.related
            ]
        counted = ((pair, self._count(_term("text", pair), self._sample)) for pair in self._pairs)
        clauses += [_Clause("text", pair, _PAIR_WEIGHT * idf(n, self.turns)) for pair, n in counted]
        plain = [(clause, _term(clause.field, clause.term)) for clause in clauses]
        inflected = [
            Query.const_score_query(_stemmed(word), RELATED_WEIGHT * word.weight / self.weight)
            for word in self.words
            if word.stems
        ]

        def query(shard: Searcher) -> Query:
            """The weights take the place of tantivy's IDF, which differs by field and by shard."""
            weighted = []
            for (field, term, weight), unweighted in plain:
                if all(counts := [shard.doc_freq(field, token) for token in term]):
                    theirs = sum(idf(n, max(n, shard.num_docs)) for n in counts)
                    weighted.append(Query.boost_query(unweighted, weight / self.weight / theirs))
            return any_of((*weighted, *inflected))

        return self._top(query, list(map(_anywhere, phrases)), limit)

    def with_every_word(
        self, phrases: Sequence[Term], limit: int, *, newest: bool
    ) -> dict[int, float]:
        """The newest or the oldest turns, each with its last or its first time."""
        required = [*map(_anywhere, phrases), *map(_in_any_form, self.words)]
        field, order = ("last_at", Order.Desc) if newest else ("first_at", Order.Asc)
        query = _within(Query.all_query(), [*self._filters, *required])
        found: dict[int, float] = {}
        for shard in self._shards:
            found |= _by_id(shard, shard.search(query, limit, False, field, order=order).hits)
        return dict(sorted(found.items(), key=lambda each: each[1], reverse=newest)[:limit])

    def covering(self, phrases: Sequence[Term], limit: int) -> dict[int, float]:
        """The turns that have the most of the query's weight, each with its share of that."""
        shares = (
            Query.const_score_query(_in_any_form(w), w.weight / self.weight) for w in self.words
        )
        query = any_of(shares)
        return self._top(lambda _: query, list(map(_anywhere, phrases)), limit)

    def held_by(self, turn_ids: Collection[int]) -> dict[int, set[int]]:
        """The numbers of the words that each turn has. A word scores one bit of a float."""
        words = self.words[:_FLOAT_BITS]
        each = (any_of((_in_any_form(w), *(_term("text", t) for t in w.related))) for w in words)
        query = any_of(Query.const_score_query(word, 2**n) for n, word in enumerate(each))
        among = Query.term_set_query(SCHEMA, "id", list(turn_ids))
        found = self._top(lambda _: query, [among], len(turn_ids)) if turn_ids else {}
        return {
            id_: {n for n in range(len(words)) if int(bits) >> n & 1} for id_, bits in found.items()
        }

    def share(self, numbers: Iterable[int]) -> float:
        """Of the query's weight, that lies in these words."""
        return sum([self.words[n].weight for n in numbers]) / self.weight

    def occur(self, phrases: Sequence[Term]) -> bool:
        return bool(self._top(lambda _: Query.all_query(), list(map(_anywhere, phrases)), 1))

    def _top(
        self, query: Callable[[Searcher], Query], required: Sequence[Query], limit: int
    ) -> dict[int, float]:
        found: dict[int, float] = {}
        for shard in self._shards:
            within = _within(query(shard), [*self._filters, *required])
            found |= _by_id(shard, shard.search(within, limit, False).hits)
        return dict(heapq.nlargest(limit, found.items(), key=lambda each: (each[1], each[0])))

    def _word(self, term: Term, typed: str, expand: bool, exact: bool) -> Word:
        uses = self._count(_term("text", term), self._sample)
        stems = [s for s in languages.stems_of(typed * self._is_foreign) if self._have("stem", s)]
        word = Word(term, uses, idf(uses, self.turns), [term], stems, [])
        if exact and not uses:
            return word._replace(forms=[term] * self._have("text", term[0]))
        if not (uses or self._exists(_anywhere(term))):
            stems = stems if stems and self._exists(_stemmed(word)) else []
            word = word._replace(forms=[] if stems else self._completions(typed), stems=stems)
        others = thesaurus.related(term) if expand else []
        return word._replace(related=[each for each in others if self._exists(_term("text", each))])

    def _completions(self, start: str) -> list[Term]:
        """The commonest stems that begin so, or the one that it has been typed past."""
        start, among = fold(start), _within(Query.all_query(), self._projects)
        for field in ("text", "detail") if len(start) >= _SHORTEST_START else ():
            listed = (
                shard.terms_with_prefix(field, start, among, _COMPLETIONS) for shard in self._shards
            )
            if stems := dict.fromkeys(stem for found in listed for stem, _ in found):
                return [(stem,) for stem in list(stems)[:_COMPLETIONS]]
        stem = start[:-1]
        is_past = (
            stem.isalpha()
            and len(stem) > _SHORTEST_START + 1
            and self._exists(_term("text", (stem,)))
        )
        return [(stem,)] if is_past else []

    def _have(self, field: str, token: str) -> bool:
        return any(shard.doc_freq(field, token) for shard in self._shards)

    def _exists(self, query: Query) -> bool:
        return any(self._count(query, [shard]) for shard in self._shards)

    def _count(self, query: Query, shards: Sequence[Searcher]) -> int:
        unscored = Query.const_score_query(_within(query, self._projects), 0)
        return sum(shard.search(unscored, 1).count for shard in shards)  # type: ignore[attr-defined]


def idf(matching: int, among: int) -> float:
    return math.log(1 + (among - matching + 0.5) / (matching + 0.5))


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _term(field: str, term: Term) -> Query:
    if len(term) > 1:
        return Query.phrase_query(SCHEMA, field, list(term))
    return Query.term_query(SCHEMA, field, term[0], index_option="freq")


def _anywhere(term: Term) -> Query:
    return any_of(_term(field, term) for field in ("text", "detail"))


def _stemmed(word: Word) -> Query:
    return _among("stem", word.stems)[0]


def _in_any_form(word: Word) -> Query:
    return any_of((*map(_anywhere, word.forms), _stemmed(word)))


def _among(field: str, values: Sequence[str] | None) -> list[Query]:
    terms = (Query.term_query(SCHEMA, field, value, "basic") for value in values or ())
    return [] if values is None else [any_of(terms)]


def _restrictions(filters: Filters) -> list[Query]:
    queries = [
        *_among("type", filters.types or None),
        *_among("file", filters.files),
        *_among("agent", [filters.agent] if filters.agent else None),
    ]
    if filters.since is not None:
        queries.append(Query.range_query(SCHEMA, "last_at", FieldType.Integer, filters.since, None))
    if filters.until is not None:
        queries.append(
            Query.range_query(SCHEMA, "first_at", FieldType.Integer, None, filters.until)
        )
    return queries


def _within(query: Query, required: Sequence[Query]) -> Query:
    unscored = (Query.const_score_query(each, 0) for each in required)
    return Query.boolean_query([(Occur.Must, part) for part in (query, *unscored)])


def _by_id(shard: Searcher, hits: list[tuple[float, DocAddress]]) -> dict[int, float]:
    ids = shard.fast_field_values("id", [address for _, address in hits])
    return {int(id_ or 0): value for id_, (value, _) in zip(ids, hits, strict=True)}
