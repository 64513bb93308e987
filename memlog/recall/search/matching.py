"""The records that match a text, in order. Asking for more never changes the first ones."""

import heapq
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import count, islice

from tantivy import Searcher

from memlog.home import Home
from memlog.log.store import EventLog
from memlog.projections.records import Filters, Outline, admitted
from memlog.projections.vectors import ledger
from memlog.recall.search import ranking, semantic, thesaurus
from memlog.recall.search.keywords import Keywords
from memlog.recall.search.picking import Match, Picker
from memlog.recall.search.query import Query
from memlog.recall.search.ranking import Evidence
from memlog.recall.search.semantic import Near, Nearest
from memlog.recall.search.terms import Term, Terms

DEPTH = 50  # turns by their words, and twice as many records by their meaning
_AT_ONCE = 4  # turns that are read
_WIDENING = 5  # how much deeper each further look goes
_PATIENCE = {"hybrid": 3.0, "semantic": 30.0}  # seconds to wait for the vectors
_FAMILIAR = 0.5  # a query with no more of its weight in known words is about something else
_MOST = 0.6  # the share of the query's weight that makes a record bear on it
_ALL = 0.99
_SAME_TURN = 0.8  # the factor for each better hit from its turn
_NAMED = 3  # words that no record has, in a notice
_RERANKED = 20
_RERANKER_WEIGHT = 0.05  # its scores run from about -10 to 10
_RERANKER_PATIENCE = 2.0


class Matcher:
    def __init__(
        self,
        home: Home,
        db: sqlite3.Connection,
        log: EventLog,
        shards: Sequence[Searcher],
        query: Query,
        terms: Terms,
        filters: Filters,
    ) -> None:
        self._home, self._db, self._query = home, db, query
        self._terms, self._filters = terms, filters
        self._deadline = time.monotonic() + _PATIENCE.get(query.mode, 0)
        with ThreadPoolExecutor(1) as meanwhile:  # the vector process has a core of its own
            asking = meanwhile.submit(self._ask, DEPTH) if query.mode != "keyword" else None
            self.keywords = Keywords(shards, terms, filters, expand=query.mode != "keyword")
            self._phrases = terms.phrases
            if self._phrases and not terms.only_phrases and not self.keywords.occur(self._phrases):
                self._phrases = []  # the quotes may be part of something pasted
            self._first_words = self._by_words(DEPTH)
        self._near = asking.result() if asking else None
        self._picker = Picker(db, log, filters, self.keywords, self._phrases)
        self._held: dict[int, set[int]] = {}  # the numbers of the words that a turn has
        self.repeats: set[int] = set()  # near-copies of a better hit from their session

    @property
    def degraded(self) -> bool:
        return self._query.mode != "keyword" and self._near is None

    @cached_property
    def lags(self) -> bool:
        return ledger.has_backlog(self._home, self._db)

    @property
    def sought(self) -> list[Term]:
        return [*(form for word in self.keywords.words for form in word.forms), *self._phrases]

    @property
    def notice(self) -> str:
        """What was not searched as it was typed."""
        if self._phrases != self._terms.phrases:
            return "No record has the exact phrase, so its words were searched singly."
        typed = self._terms.typed if self.keywords.turns else {}
        known = (w for w in self.keywords.words if w.term in typed and not w.stems)
        unknown = [word for word in known if word.term not in word.forms]
        absent = [f'"{typed[word.term]}"' for word in unknown if not word.forms][:_NAMED]
        begun = [f'"{typed[word.term]}"' for word in unknown if word.forms][:_NAMED]
        told = [f"No record has the word {' or '.join(absent)}."] if absent else []
        if begun:
            told.append(f"Words that start with {' or '.join(begun)} were searched.")
        return " ".join(told)

    def is_loose(self, match: Match) -> bool:
        """Where nothing is close in meaning, even most of the words may be there by chance."""
        is_far = self._near and not self._is_near and not self.lags
        return match.coverage < (_ALL if is_far else _MOST)

    def matches(self) -> Iterator[Match]:
        came_up = self._phrases or self._is_near or self.keywords.familiarity > _FAMILIAR
        if self._query.mode == "hybrid" and not came_up:  # some turn has a word of nearly any query
            return iter(())
        if self._query.order != "relevance":
            return self._by_date(newest=self._query.order == "newest")
        found = self._by_relevance()
        return self._reranked(found) if self._near and self._near.reranks else found

    def evidence(self, depth: int) -> tuple[Evidence, bool]:
        """With whether a deeper look may find more."""
        words = self._first_words if depth == DEPTH else self._by_words(depth)
        near = self._near if depth == DEPTH or not self._near else self._ask(depth)
        similar, floor = near.similarities if near else {}, semantic.floor(self.keywords.turns)
        records = admitted(self._db, similar, self._filters)
        close = {each.turn_id for each in records if similar[each.id] >= floor}
        turns = admitted(self._db, words.keys() | (() if self._phrases else close), Filters())
        meanings = [(each, similar[each.id] - semantic.UNRELATED) for each in records]
        is_cut_off = near and near.is_cut_off and min(similar.values()) >= floor
        by_words = words if self._query.mode != "semantic" else {}
        self._held |= self.keywords.held_by([turn.id for turn in turns])
        together: dict[str, set[int]] = defaultdict(set)
        for turn in turns if by_words else ():
            together[turn.session] |= self._held.get(turn.id, set())
        coverage = {session: self.keywords.share(each) for session, each in together.items()}
        evidence = Evidence(turns, by_words, coverage, meanings, self._terms.periods)
        return evidence, len(words) == depth or bool(is_cut_off)

    def _by_relevance(self) -> Iterator[Match]:
        seen: set[int] = set()
        sessions: set[str] = set()
        likenesses: Counter[tuple[str, str]] = Counter()
        for depth in (DEPTH * _WIDENING**n for n in count()):
            evidence, has_more = self.evidence(depth)
            turns = [(turn, score) for turn, score in ranking.rank(evidence) if turn.id not in seen]
            seen.update(turn.id for turn, _ in turns)
            last = []
            for match in self._merged(turns, evidence, sessions):
                likeness = match.record.session_id, match.record.likeness
                likenesses[likeness] += 1
                if likenesses[likeness] > 1 and match.record.session_id:
                    self.repeats.add(match.record.id)
                    last.append(match)
                else:
                    yield match
            yield from last
            if not has_more:
                return

    def _merged(
        self, turns: Sequence[tuple[Outline, float]], evidence: Evidence, sessions: set[str]
    ) -> Iterator[Match]:
        """The turns' records by their scores. A turn is only read once one of them may be next."""
        floor = semantic.floor(self.keywords.turns) - semantic.UNRELATED
        meanings = {each.id: meaning for each, meaning in evidence.meanings if meaning >= floor}
        waiting: list[tuple[float, int, Match]] = []
        picked: dict[int, list[Match]] = {}
        for index, (turn, score) in enumerate(turns):
            while waiting and -waiting[0][0] >= score:
                yield heapq.heappop(waiting)[2]
            if self._query.by_session and turn.session in sessions:
                continue
            if turn.id not in picked:
                ids = [each.id for each, _ in turns[index : index + _AT_ONCE]]
                picked = self._picker.matches(ids, meanings, {} if self._phrases else self._held)
            found = picked[turn.id]
            if found and self._query.by_session:
                sessions.add(turn.session)
                found = found[:1]
            at_stake = min(score, evidence.words.get(turn.id, score))  # the rest is the session's
            for place, match in enumerate(found):
                own = score - at_stake * (1 - match.score * _SAME_TURN**place)
                heapq.heappush(waiting, (-own, -match.record.id, match._replace(score=own)))
        yield from (match for *_, match in sorted(waiting))

    def _by_date(self, *, newest: bool) -> Iterator[Match]:
        """The records that have every word, or else the best, so that weak matches don't lead."""
        sign, sessions, seen = -1 if newest else 1, set(), set[int]()
        waiting: list[tuple[int, int, Match]] = []

        def due(until: float) -> Iterator[Match]:
            while waiting and waiting[0][0] <= until:
                match = heapq.heappop(waiting)[2]
                if not (self._query.by_session and match.record.session_id in sessions):
                    sessions.add(match.record.session_id or match.record.key)
                    yield match

        for depth in (DEPTH * _WIDENING**n for n in count()):
            turns = self.keywords.with_every_word(self._phrases, depth, newest=newest)
            for id_, at in (each for each in turns.items() if each[0] not in seen):
                yield from due(sign * at)
                for match in self._picker.matches([id_], {}, {})[id_]:
                    if match.coverage >= _ALL:
                        heapq.heappush(waiting, (sign * match.record.at, match.record.id, match))
            seen.update(turns)
            if len(turns) < depth:
                break
        yield from due(float("inf"))
        if not sessions:
            best = list(islice(self._by_relevance(), DEPTH))
            firm = [match for match in best if not self.is_loose(match)] or best
            yield from sorted(firm, key=lambda match: sign * match.record.at)

    def _reranked(self, found: Iterator[Match]) -> Iterator[Match]:
        """The reranker only adds to the best records' scores, so they stay ahead of the rest."""
        best = list(islice(found, _RERANKED))
        passages = [match.record.wording[:1000] for match in best]
        question = semantic.Rerank(self._query.text, passages, _RERANKER_PATIENCE)
        if scores := semantic.relevance(self._home, question) if len(best) > 1 else []:
            gains = (_RERANKER_WEIGHT * (score - min(scores)) for score in scores)
            best = [m._replace(score=m.score + gain) for m, gain in zip(best, gains, strict=True)]
        yield from sorted(best, key=lambda match: -match.score)
        yield from found

    @property
    def _is_near(self) -> bool:
        nearest = max(self._near.similarities.values(), default=0) if self._near else 0
        return nearest >= semantic.sure(self.keywords.turns)

    def _by_words(self, depth: int) -> dict[int, float]:
        is_wanted = self._query.mode != "semantic" or self._phrases
        return self.keywords.best(self._phrases, depth) if is_wanted else {}

    def _ask(self, depth: int) -> Near | None:
        texts = [self._terms.subject]
        if self._query.mode == "semantic" and (others := thesaurus.spelled_out(self._terms.words)):
            texts.append(f"{self._terms.subject} ({others})")
        question = Nearest(texts, self._filters.projects, 2 * depth)
        return semantic.nearest(self._home, question, self._deadline - time.monotonic())
