"""Which records of a matching turn are hits, and which of them best answers."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlog import languages, words
from memlog.log.store import EventLog
from memlog.projections.keyword.documents import detail_of, wording_of
from memlog.projections.records import Filters, Record, of_turns
from memlog.projections.tables import pieces
from memlog.projections.tables.observations import calls_of
from memlog.recall.search.keywords import RELATED_WEIGHT, Keywords
from memlog.recall.search.terms import Term
from memlog.session.calls.reading import RESULT

_IN_DETAIL = 0.5  # what a word counts for in tool text
_PASSING = 0.75  # the factor for a routine call, a remark on the way, or a call that failed
_WORTH_READING = 0.3  # the share of the query's weight for which tool text is read


class Match(NamedTuple):
    record: Record
    score: float = 0
    coverage: float = 1  # the share of the query's weight that lies in the words which it has


class Picker:
    def __init__(
        self,
        db: sqlite3.Connection,
        log: EventLog,
        filters: Filters,
        keywords: Keywords,
        phrases: Sequence[Term],
    ) -> None:
        self._db, self._log, self._filters = db, log, filters
        self._keywords, self._phrases = keywords, phrases
        self._forms = [(form, n) for n, word in enumerate(keywords.words) for form in word.forms]
        self._related = [(t, n) for n, word in enumerate(keywords.words) for t in word.related]
        self._stems = {stem: n for n, word in enumerate(keywords.words) for stem in word.stems}
        terms = (*(term for term, _ in (*self._forms, *self._related)), *phrases)
        self._finder = words.Finder(token for term in terms for token in term)

    def matches(
        self, turn_ids: Sequence[int], meanings: Mapping[int, float], held: Mapping[int, set[int]]
    ) -> dict[int, list[Match]]:
        """Of each turn, best first and with a score of 1. `held` are the words that each has.

        Routine calls and tool text are read only where they must have much of what was asked,
        or if nothing is known to be held.
        """
        began = pieces.by_ids(self._db, turn_ids)
        found: dict[int, list[Match]] = {id_: [] for id_ in turn_ids}
        unmet = {id_: set(held.get(id_, ())) for id_ in turn_ids}
        for record in of_turns(self._db, turn_ids, self._filters, RESULT) if held else ():
            wording = wording_of(record, began.get(record.turn_id))
            match, has = self._scored(record, wording, "", meanings)
            if match.score:
                found[record.turn_id].append(match)
            unmet[record.turn_id] -= has
        short = [
            n for n in found if not found[n] or self._keywords.share(unmet[n]) >= _WORTH_READING
        ]
        records = of_turns(self._db, short, self._filters) if short else []
        calls = calls_of(self._log, (each.id for each in records if each.kind == "observation"))
        found |= {id_: [] for id_ in short}
        for record in records:
            wording = wording_of(record, began.get(record.turn_id))
            detail = detail_of(record, calls.get(record.id))
            match, _ = self._scored(record, wording, detail, meanings)
            if match.score:
                found[record.turn_id].append(match)
        return {id_: _ranked(each) for id_, each in found.items()}

    def _scored(
        self, record: Record, wording: str, detail: str, meanings: Mapping[int, float]
    ) -> tuple[Match, set[int]]:
        """With the numbers of the words that it has."""
        tokens = self._finder.found_in(wording)
        anywhere = tokens | self._finder.found_in(detail) if detail else tokens
        if not all(_has(phrase, anywhere, wording, detail) for phrase in self._phrases):
            return Match(record), set()
        said = _among(self._forms, tokens, wording)
        if self._stems:
            said.update(self._stems[s] for s in languages.stems_in(wording) & self._stems.keys())
        has = said | _among(self._forms, anywhere, detail) if detail else said
        score = self._keywords.share(said) + _IN_DETAIL * self._keywords.share(has - said)
        score += RELATED_WEIGHT * self._keywords.share(_among(self._related, tokens, wording) - has)
        score += meanings.get(record.id, 0) + bool(self._phrases)
        is_passing = record.failed or record.undone or record.weight < RESULT
        return Match(
            record, score * (_PASSING if is_passing else 1), self._keywords.share(has)
        ), has


def _ranked(found: list[Match]) -> list[Match]:
    """The turn as a whole has matched, so its other records gain from the best."""
    found.sort(key=lambda match: (-match.score, -match.record.at))
    return [match._replace(score=(1 + match.score / found[0].score) / 2) for match in found]


def _among(terms: Sequence[tuple[Term, int]], tokens: set[str], text: str) -> set[int]:
    return {n for term, n in terms if term[0] in tokens and _has(term, tokens, text)}


def _has(term: Term, found: set[str], *texts: str) -> bool:
    """`found` are the sought tokens that the texts have."""
    if len(term) == 1 or not found.issuperset(term):
        return found.issuperset(term)
    return any(f" {' '.join(term)} " in f" {' '.join(words.tokens(text))} " for text in texts)
