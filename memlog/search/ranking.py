"""One order from all the evidence. docs/search.md says what each part is worth."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memlog.projections.keyword.documents import session_number
from memlog.projections.records import Outline
from memlog.projections.tables.messages import neighbours
from memlog.search.periods import Period

_SESSION_WORDS = 1.0  # the share that a record gets of its whole session's BM25
_SESSION_MEANING = 0.5  # and of its session's best similarity
_NEIGHBOURS = 0.25  # and of the scores of the messages before and after it
_LENDERS = 30  # only the best messages lend to their neighbours, as each costs a look-up
_SUMMARY = 0.75  # the factor for a summary, which repeats what other records say
_IN_PERIOD = 2.0  # the factor for a record from a date that the query names


class Evidence(NamedTuple):
    words: Mapping[int, float]  # by record id
    meaning: Mapping[int, float]
    session_words: Mapping[int, float]  # by session number
    periods: Sequence[Period]


Scored = tuple[Outline, float]


def rank(db: sqlite3.Connection, candidates: Sequence[Outline], evidence: Evidence) -> list[Scored]:
    """Best first. Surroundings only lift records that match by themselves."""
    own = {c.id: evidence.words.get(c.id, 0) + evidence.meaning.get(c.id, 0) for c in candidates}
    lent = _lent_by_neighbours(db, candidates, own)
    nearest: dict[str, float] = {}
    for each in candidates:
        nearest[each.session] = max(nearest.get(each.session, 0), evidence.meaning.get(each.id, 0))
    of_session = {
        session: _SESSION_WORDS * evidence.session_words.get(session_number(session), 0)
        + _SESSION_MEANING * meaning
        for session, meaning in nearest.items()
    }

    def score(candidate: Outline) -> float:
        total = own[candidate.id] + lent.get(candidate.id, 0) + of_session[candidate.session]
        if candidate.kind == "summary":
            total *= _SUMMARY
        is_named = any(period.holds(candidate.at) for period in evidence.periods)
        return total * _IN_PERIOD if is_named else total

    return best_first((candidate, score(candidate)) for candidate in candidates)


def best_first(scored: Iterable[Scored]) -> list[Scored]:
    """Of equals, the newest."""
    return sorted(scored, key=lambda each: (-round(each[1], 5), -each[0].at, each[0].key))


def _lent_by_neighbours(
    db: sqlite3.Connection, candidates: Sequence[Outline], own: Mapping[int, float]
) -> dict[int, float]:
    """An answer seldom repeats all the words of its question."""
    messages = [each for each in candidates if each.kind in ("prompt", "reply")]
    lent: dict[int, float] = {}
    for message in sorted(messages, key=lambda each: -own[each.id])[:_LENDERS]:
        for id_ in neighbours(db, message):
            lent[id_] = lent.get(id_, 0) + _NEIGHBOURS * own[message.id]
    return lent
