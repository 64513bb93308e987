"""Gathering the records that match a text, by its words and by its meaning."""

import sqlite3
import time

import tantivy

from memlog.home import Home
from memlog.projections.records import Filters, admitted
from memlog.projections.vectors.passages import MAX_PASSAGES
from memlog.search import periods, ranking, semantic, terms, thesaurus
from memlog.search.lexical import Keywords
from memlog.search.query import Query
from memlog.search.ranking import Evidence, Scored
from memlog.search.semantic import Near, Nearest

WIDENING = 5  # how much deeper each further look goes

_PATIENCE = {"hybrid": 3.0, "semantic": 30.0}  # seconds to wait for the vectors
_MEANING = 1.25  # what similarity counts for against BM25
_FAMILIAR = 0.5  # a query with less of its weight in known words is about something else


class Matcher:
    """Its attributes tell how the last call of `ranked` went."""

    def __init__(
        self,
        home: Home,
        db: sqlite3.Connection,
        index: tantivy.Index,
        query: Query,
        filters: Filters,
    ) -> None:
        self._home, self._db, self._query, self._filters = home, db, query, filters
        self._deadline = time.monotonic() + _PATIENCE.get(query.mode, 0)
        self._terms = terms.parse(query.text)
        self._keywords = Keywords(index, self._terms, filters, expand=query.mode != "keyword")
        self._floor = semantic.floor(self._keywords.records)
        self._near: Near | None = None
        self._phrases = self._terms.phrases
        self.notice = ""
        has_loose_words = not self._terms.only_phrases
        if self._phrases and has_loose_words and not self._keywords.occur(self._phrases):
            self._phrases = []  # the quotes may be part of something pasted
            self.notice = "No record has the exact phrase, so its words were searched singly."

    @property
    def degraded(self) -> bool:
        return self._query.mode != "keyword" and self._near is None

    @property
    def reranks(self) -> bool:
        return bool(self._near and self._near.reranks)

    @property
    def sought(self) -> list[terms.Term]:
        return [*self._terms.words, *self._phrases]

    @property
    def related(self) -> list[terms.Term]:
        return self._keywords.related

    def ranked(self, depth: int) -> tuple[list[Scored], bool]:
        """The best `depth` of each index in one order, and whether a deeper look may find more."""
        by_words = self._query.mode != "semantic"
        words = self._keywords.of_records(self._phrases, depth) if by_words or self._phrases else {}
        similar = self._similarities(depth) if self._query.mode != "keyword" else {}
        close = {id_ for id_, similarity in similar.items() if similarity >= self._floor}
        if self._near and words and not (close or self._phrases or self._is_familiar()):
            self.notice = "Only the query's commonest words were found. Keyword mode lists those."
            return [], False
        ids = set(words) if self._phrases else words.keys() | close
        if by_words and self._query.order != "relevance":
            newest = self._query.order == "newest"
            ids |= set(self._keywords.by_date(self._phrases, depth, newest=newest))
        evidence = Evidence(
            words=words if by_words else {},
            meaning={id_: _MEANING * (s - semantic.UNRELATED) for id_, s in similar.items()},
            session_words=self._keywords.of_sessions() if by_words else {},
            periods=periods.named_in(self._query.text),
        )
        candidates = admitted(self._db, ids, self._filters)
        has_more = len(words) == depth or self._is_cut_off(depth)
        return ranking.rank(self._db, candidates, evidence), has_more

    def _is_familiar(self) -> bool:
        return self._keywords.familiarity >= _FAMILIAR

    def _similarities(self, depth: int) -> dict[int, float]:
        """Chroma can't filter quickly, so look ever deeper until enough pass the filters."""
        texts = [self._query.text]
        if self._query.mode == "semantic" and (others := thesaurus.spelled_out(self._terms.words)):
            texts.append(f"{self._query.text} ({others})")
        wanted, limit = self._query.offset + self._query.limit, depth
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
