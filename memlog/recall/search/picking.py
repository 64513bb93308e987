"""Which records of a matching turn are hits, and which of them best answers."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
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
        terms = (term for word in keywords.words for term in (*word.forms, *word.related))
        self._finder = words.Finder({token for term in (*terms, *phrases) for token in term})

    def matches(
        self, turn_id: int, meanings: Mapping[int, float], *, thorough: bool
    ) -> list[Match]:
        """The best first, with a score of 1. Tool text is read only if the wording falls short."""
        records = of_turns(self._db, [turn_id], self._filters)
        began = pieces.by_ids(self._db, [turn_id]).get(turn_id)
        said = {record.id: wording_of(record, began) for record in records}
        found = list(self._scored(records, said, {}, meanings))
        if thorough or not any(match.coverage > 0.5 for match in found):
            calls = calls_of(self._log, (each.id for each in records if each.kind == "observation"))
            details = {record.id: detail_of(record, calls.get(record.id)) for record in records}
            found = list(self._scored(records, said, details, meanings))
        found.sort(key=lambda match: (-match.score, -match.record.at))
        # The turn as a whole has matched, so its other records gain from the best.
        return [m._replace(score=(1 + m.score / found[0].score) / 2) for m in found]

    def _scored(
        self,
        records: Sequence[Record],
        said: Mapping[int, str],
        details: Mapping[int, str],
        meanings: Mapping[int, float],
    ) -> Iterator[Match]:
        for record in records:
            wording, detail = said[record.id], details.get(record.id, "")
            in_wording = self._finder.found_in(wording)
            anywhere = in_wording | self._finder.found_in(detail) if detail else in_wording
            if not all(_has(phrase, anywhere, wording, detail) for phrase in self._phrases):
                continue
            score = coverage = 0.0
            for word in self._keywords.words:
                share = word.weight / self._keywords.weight
                if any(_has(form, in_wording, wording) for form in word.forms) or (
                    word.stems and not languages.stems_in(wording).isdisjoint(word.stems)
                ):
                    score, coverage = score + share, coverage + share
                elif detail and any(_has(form, anywhere, detail) for form in word.forms):
                    score, coverage = score + _IN_DETAIL * share, coverage + share
                elif any(_has(other, in_wording, wording) for other in word.related):
                    score += RELATED_WEIGHT * share
            if score := score + meanings.get(record.id, 0) + bool(self._phrases):
                is_passing = record.failed or record.undone or record.weight < RESULT
                yield Match(record, score * (_PASSING if is_passing else 1), coverage)


def _has(term: Term, found: set[str], *texts: str) -> bool:
    """`found` are the sought tokens that the texts have."""
    if len(term) == 1 or not found.issuperset(term):
        return found.issuperset(term)
    return any(f" {' '.join(term)} " in f" {' '.join(words.tokens(text))} " for text in texts)
