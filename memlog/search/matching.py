"""Gathering the records that match a text, by its words and by its meaning."""

import sqlite3
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

import tantivy

from memlog.home import Home
from memlog.projections.follower import Damaged
from memlog.projections.records import Filters, admitted
from memlog.projections.store import position_of
from memlog.projections.vectors import ledger
from memlog.projections.vectors.passages import MAX_PASSAGES
from memlog.search import ranking, semantic, thesaurus
from memlog.search.lexical import Keywords
from memlog.search.query import Query
from memlog.search.ranking import Evidence, Scored
from memlog.search.semantic import Near, Nearest
from memlog.search.terms import Term, Terms

DEPTH = 100  # candidates by their words
WIDENING = 5  # how much deeper each further look goes

_PASSAGES = 3  # times as many by their meaning, which also lifts what the words found
_PATIENCE = {"hybrid": 3.0, "semantic": 30.0}  # seconds to wait for the vectors
_FAMILIAR = 0.5  # a query with no more of its weight in known words is about something else
_MOST = 0.6  # the share of the query's weight that makes a record bear on it
_ALL = 0.99
_NAMED = 3  # words that no record has, in a notice


class Matcher:
    """Its attributes tell how the last call of `ranked` went."""

    def __init__(
        self,
        home: Home,
        db: sqlite3.Connection,
        index: tantivy.Index,
        query: Query,
        terms: Terms,
        filters: Filters,
    ) -> None:
        self._home, self._db, self._query, self._filters = home, db, query, filters
        self._deadline = time.monotonic() + _PATIENCE.get(query.mode, 0)
        self._terms = terms
        self._keywords = Keywords(index, terms, filters, expand=query.mode != "keyword")
        self._floor = semantic.floor(self._keywords.records)
        self._sure = semantic.sure(self._keywords.records)
        self._near: Near | None = None
        self._withheld = False
        self._phrases = terms.phrases
        if self._phrases and not terms.only_phrases and not self._keywords.occur(self._phrases):
            self._phrases = []  # the quotes may be part of something pasted

    @property
    def degraded(self) -> bool:
        return self._query.mode != "keyword" and self._near is None

    @property
    def reranks(self) -> bool:
        return bool(self._near and self._near.reranks)

    @property
    def sought(self) -> list[Term]:
        return [*(form for word in self._keywords.words for form in word.forms), *self._phrases]

    @property
    def related(self) -> list[Term]:
        return [other for word in self._keywords.words for other in word.related]

    @property
    def notice(self) -> str:
        """What was not searched as it was typed."""
        if self._phrases != self._terms.phrases:
            return "No record has the exact phrase, so its words were searched singly."
        if not self._keywords.records:
            return ""
        typed = self._terms.typed
        unknown = [w for w in self._keywords.words if w.term in typed and w.term not in w.forms]
        absent = [f'"{typed[word.term]}"' for word in unknown if not word.forms][:_NAMED]
        begun = [f'"{typed[word.term]}"' for word in unknown if word.forms][:_NAMED]
        told = [f"No record has the word {' or '.join(absent)}."] * bool(absent)
        told += [f"Words that start with {' or '.join(begun)} were searched."] * bool(begun)
        if self._withheld and not absent:
            told.append("No record has most of these words. Keyword mode lists those with some.")
        return " ".join(told)

    def loose_among(self, ids: Collection[int]) -> set[int]:
        """Where nothing is close in meaning, even most of the words may be there by chance."""
        covered, needed = self._keywords.coverage(ids), _ALL if self._is_far else _MOST
        return {id_ for id_ in ids if covered.get(id_, 0) < needed}

    def ranked(self, depth: int) -> tuple[list[Scored], bool]:
        """The best of each index in one order, and whether a deeper look may find more."""
        evidence = self.evidence(depth)
        has_more = not self._withheld and (
            len(evidence.words) == depth or self._is_cut_off(depth * _PASSAGES)
        )
        return ranking.rank(evidence), has_more

    def evidence(self, depth: int) -> Evidence:
        by_words = self._query.mode != "semantic"
        with ThreadPoolExecutor(1) as meanwhile:  # the vector process has a core of its own
            finding = meanwhile.submit(self._by_words, depth)
            similar = self._similarities(depth) if self._query.mode != "keyword" else {}
        words = finding.result()
        close = {id_ for id_, similarity in similar.items() if similarity >= self._floor}
        ids = set(words) if self._phrases else words.keys() | close
        if by_words and self._query.order != "relevance":
            newest = self._query.order == "newest"
            ids |= set(self._keywords.by_date(self._phrases, depth, newest=newest))
        if self._query.mode == "hybrid" and not (self._phrases or self._came_up()):
            self._withheld = bool(words)
            return Evidence([], {}, {}, {}, [])
        return Evidence(
            candidates=admitted(self._db, ids, self._filters),
            words=words if by_words else {},
            meaning={id_: similarity - semantic.UNRELATED for id_, similarity in similar.items()},
            session_words=self._keywords.of_sessions if by_words else {},
            periods=self._terms.periods,
        )

    def _by_words(self, depth: int) -> dict[int, float]:
        if self._query.mode != "semantic":
            self._keywords.count_sessions()
        elif not self._phrases:
            return {}
        return self._keywords.of_records(self._phrases, depth)

    @property
    def _is_far(self) -> bool:
        """Whether the vectors can tell that nothing has the query's meaning."""
        return bool(self._near) and not self.lags and self._nearest < self._sure

    @property
    def _nearest(self) -> float:
        return max(self._near.similarities.values(), default=0) if self._near else 0

    @cached_property
    def lags(self) -> bool:
        """Whether the vector index has a backlog."""
        with suppress(Damaged):
            if stamp := ledger.read_stamp(self._home):
                return position_of(self._db, "summaries").seq - stamp.position.seq > ledger.BATCH
        return True

    def _came_up(self) -> bool:
        """Whether the subject ever did. Some record has some word of nearly any query."""
        if self._nearest >= self._sure:
            return True
        if self._keywords.familiarity <= _FAMILIAR or not self._is_far:
            return self._keywords.familiarity > _FAMILIAR
        return max(self._keywords.best_covered([], 1).values(), default=0) >= _MOST

    def _similarities(self, depth: int) -> dict[int, float]:
        """Chroma can't filter quickly, so look ever deeper until enough pass the filters."""
        texts = [self._terms.subject]
        if self._query.mode == "semantic" and (others := thesaurus.spelled_out(self._terms.words)):
            texts.append(f"{self._terms.subject} ({others})")
        wanted, limit = self._query.offset + self._query.limit, depth * _PASSAGES
        while near := semantic.nearest(
            self._home,
            Nearest(texts, self._filters.projects, limit),
            self._deadline - time.monotonic(),
        ):
            self._near = near
            if not (self._is_narrowed() and self._is_cut_off(limit)):
                break
            if len(admitted(self._db, near.similarities, self._filters)) >= wanted:
                break
            limit *= WIDENING
        return self._near.similarities if self._near else {}

    def _is_narrowed(self) -> bool:
        query = self._query
        return bool(query.types or query.file or query.agent or query.since or query.until)

    def _is_cut_off(self, limit: int) -> bool:
        """Whether the limit, and not the floor, may have ended the vectors' answer."""
        found = self._near.similarities if self._near else {}
        return len(found) * MAX_PASSAGES >= limit and min(found.values()) >= self._floor
