"""Asking the keyword index: BM25 of records and of whole sessions, with the project's own IDF.

Scores are divided by the query's weight, so that they mean the same for every query: about 1 for
a record that has each word once, and little for one that has only the commonest.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import tantivy
from tantivy import Query

from memlog.projections.keyword import analysis
from memlog.projections.records import Filters
from memlog.search import thesaurus
from memlog.search.scope import Scope, Spread, any_of, idf
from memlog.search.terms import Term, Terms

_FIELD_WEIGHTS = {"text": 1.0, "input": 0.25, "output": 0.25}
_PAIR_WEIGHT = 0.5
_RELATED_WEIGHT = 0.75
_MAX_PAIRS = 12  # phrases are the costly part of a query
_FEW_PAIRS = 3  # so many are sought in tool text too; a longer query has its words to go by
_MAX_SESSIONS = 100  # for each word, those that use it most
_MAX_COMPLETIONS = 5
_SHORTEST_START = 4  # characters of a half-typed word
_K1, _B = 3.0, 0.75  # BM25's constants for a session, where a word's tenth use still says something

# tantivy frees the interpreter while it counts, so a query's counts are made side by side.
_COUNTERS = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))


class Word(NamedTuple):
    """A word of the query, as the searched projects know it."""

    term: Term
    weight: float
    forms: list[Term]  # itself, or what it is the start of; none if no record has either
    related: list[Term]  # other words for its subject, if any record has one
    related_weight: float = 0
    goes_by_others: bool = False  # its subject is mostly named by those


class Keywords:
    """One query against one snapshot of the index. `expand` lets related words match too."""

    def __init__(self, index: tantivy.Index, terms: Terms, filters: Filters, expand: bool) -> None:
        self._scope, self._expand = Scope(index, filters), expand
        self._typed, self._pairs = terms.typed, terms.pairs[:_MAX_PAIRS]
        self.records = self._scope.count(Query.all_query())  # in the searched projects
        self.words = list(_COUNTERS.map(self._word, terms.words))
        self._weight = sum(word.weight for word in self.words) or 1

    @property
    def familiarity(self) -> float:
        """The share of the query's weight that lies in subjects which those records speak of."""
        return sum(word.weight for word in self.words if word.forms or word.related) / self._weight

    def occur(self, phrases: Sequence[Term]) -> bool:
        return bool(self._best(Query.all_query(), phrases, 1))

    def of_records(self, phrases: Sequence[Term], limit: int) -> dict[int, float]:
        """The best that pass the filters and have the phrases, by id."""
        if not (known := [word for word in self.words if word.forms or word.related]):
            return {}
        pairs = (
            self._anywhere(pair, weight)
            if len(self._pairs) <= _FEW_PAIRS
            else self._scope.weighted("text", pair, weight)
            for pair, (weight, _) in self._of_pairs.items()
        )
        return self._best(any_of([*map(self._clause, known), *pairs]), phrases, limit)

    def coverage(self, ids: Collection[int]) -> dict[int, float]:
        """The share of the query's weight that lies in the words which each record has."""
        return self._shares(self._scope.scores_of(self._covering(False), [*ids]))

    def best_covered(self, phrases: Sequence[Term], limit: int) -> dict[int, float]:
        """The same of the records that have most, where related words count too."""
        return self._best(self._covering(True), phrases, limit)

    def by_date(self, phrases: Sequence[Term], limit: int, *, newest: bool) -> list[int]:
        """The ids of the newest or oldest that have every word, however they would score."""
        every = [*(self._as([each]) for each in phrases), *(self._as(w.forms) for w in self.words)]
        return self._scope.by_date(every, limit, newest=newest) if self.words else []

    def count_sessions(self) -> None:
        """Begin what `of_sessions` will need."""
        _ = self._of_pairs, self._of_words, self._sizes

    @cached_property
    def of_sessions(self) -> dict[int, float]:
        """By session number. A session is a document, and each record that says a word one use."""
        sayings = [(weight, counting.result()) for weight, counting in self._of_words]
        sizes = self._sizes.result().by_session
        usual = self.records / (len(sizes) or 1)
        scores: dict[int, float] = defaultdict(float)
        for weight, spread in (*sayings, *self._of_pairs.values()):
            for session, uses in spread.by_session.items():
                damping = _K1 * (1 - _B + _B * sizes[session] / usual)
                scores[session] += weight / self._weight * uses / (uses + damping)
        return scores

    @cached_property
    def _sizes(self) -> Future[Spread]:
        return _COUNTERS.submit(self._scope.spread, Query.all_query())

    @cached_property
    def _of_words(self) -> list[tuple[float, Future[Spread]]]:
        said = [(word.weight, word.forms) for word in self.words if word.forms]
        said += [(w.related_weight, w.forms + w.related) for w in self.words if w.goes_by_others]
        return [(weight, _COUNTERS.submit(self._spread, terms)) for weight, terms in said]

    @cached_property
    def _of_pairs(self) -> dict[Term, tuple[float, Spread]]:
        spreads = _COUNTERS.map(self._spread, ([pair] for pair in self._pairs))
        return {
            pair: (_PAIR_WEIGHT * idf(spread.total, self.records), spread)
            for pair, spread in zip(self._pairs, spreads, strict=True)
        }

    def _spread(self, said: list[Term]) -> Spread:
        return self._scope.spread(self._as((), said), _MAX_SESSIONS)

    def _word(self, term: Term) -> Word:
        count, forms = self._scope.count, [term]
        if not (uses := count(self._as(forms))):
            forms = self._completions(self._typed.get(term, ""))
            uses = count(self._as(forms))
        weight = idf(uses, self.records)
        related = thesaurus.related(term) if self._expand else []
        of_subject = count(self._as((), [*forms, *related])) if related else 0
        if not of_subject or of_subject <= count(self._as((), forms)):
            return Word(term, weight, forms, [])
        rarity = min(weight, idf(of_subject, self.records))  # whichever word is used for it
        weight = weight if uses else rarity
        return Word(term, weight, forms, related, _RELATED_WEIGHT * rarity, of_subject > uses * 2)

    def _completions(self, start: str) -> list[Term]:
        """The commonest words that begin so. Tool text has only stems, which will do for a hash."""
        if len(start) < _SHORTEST_START:
            return []
        for field in ("spelling", "input", "output"):
            if words := self._scope.starting(field, start, _MAX_COMPLETIONS):
                stems = analysis.tokens(" ".join(words)) if field == "spelling" else words
                return [(stem,) for stem in dict.fromkeys(stems)]
        return []

    def _clause(self, word: Word) -> Query:
        ways = [self._anywhere(form, word.weight) for form in word.forms]
        ways += [self._scope.weighted("text", other, word.related_weight) for other in word.related]
        return Query.disjunction_max_query(ways)

    def _covering(self, related: bool) -> Query:
        return any_of(
            Query.const_score_query(self._as(word.forms, word.related * related), word.weight)
            for word in self.words
        )

    def _as(self, anywhere: Iterable[Term], in_wording: Iterable[Term] = ()) -> Query:
        """Any of these terms, unweighted."""
        places = [(field, term) for term in anywhere for field in _FIELD_WEIGHTS]
        places += (("text", term) for term in in_wording)
        return any_of(self._scope.term(field, term) for field, term in places)

    def _anywhere(self, term: Term, weight: float) -> Query:
        shares = _FIELD_WEIGHTS.items()
        return any_of(self._scope.weighted(field, term, weight * share) for field, share in shares)

    def _best(self, query: Query, phrases: Sequence[Term], limit: int) -> dict[int, float]:
        return self._shares(self._scope.best(query, [self._as([each]) for each in phrases], limit))

    def _shares(self, scores: dict[int, float]) -> dict[int, float]:
        return {id_: score / self._weight for id_, score in scores.items()}
