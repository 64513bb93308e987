"""One order from all the evidence. docs/search.md says what each part is worth."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memlog.projections.keyword.documents import session_number
from memlog.search.filters import Filters
from memlog.search.periods import Period

_SESSION_WORDS = 1.0  # the share that a record gets of its whole session's BM25
_SESSION_MEANING = 0.5  # and of its session's best similarity
_NEIGHBOURS = 0.25  # and of the scores of the messages before and after it
_LENDERS = 30  # only the best messages lend to their neighbours, as each costs a look-up
_SUMMARY = 0.75  # the factor for a summary, which repeats what other records say
_IN_PERIOD = 2.0  # the factor for a record from a date that the query names

_ADJACENT = """
SELECT id FROM (
    SELECT * FROM (SELECT id, at, key FROM user_prompts WHERE {side} LIMIT 1) UNION ALL
    SELECT * FROM (SELECT id, at, key FROM replies WHERE {side} LIMIT 1)
) ORDER BY at {way}, key {way} LIMIT 1
"""
_SIDE = "session_id = :session AND (at, key) {sign} (:at, :key) ORDER BY at {way}, key {way}"
_BEFORE_AND_AFTER = [
    _ADJACENT.format(side=_SIDE.format(sign=sign, way=way), way=way)
    for sign, way in (("<", "DESC"), (">", "ASC"))
]


class Candidate(NamedTuple):
    """As much of a record as ranking needs."""

    id: int
    key: str
    kind: str
    session_id: str
    at: int

    @property
    def session(self) -> str:
        """A memory, which has none, is a session of its own."""
        return self.session_id or self.key


class Evidence(NamedTuple):
    words: Mapping[int, float]  # by record id
    meaning: Mapping[int, float]
    session_words: Mapping[int, float]  # by session number
    periods: Sequence[Period]


Scored = tuple[Candidate, float]

COLUMNS = ", ".join(Candidate._fields)


def admitted(db: sqlite3.Connection, ids: Iterable[int], filters: Filters) -> list[Candidate]:
    """The tables have the last word, since an index may lag behind them."""
    where, values = filters.as_sql()
    listed = ",".join(f"{id_:d}" for id_ in ids)  # SQLite takes only a literal list into a view
    # Within coalesce, the filters can't lure SQLite away from looking up by id.
    sql = f"SELECT {COLUMNS} FROM records WHERE id IN ({listed}) AND coalesce({where}, 0)"
    return list(map(Candidate._make, db.execute(sql, values)))


def rank(
    db: sqlite3.Connection, candidates: Sequence[Candidate], evidence: Evidence
) -> list[Scored]:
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

    def score(candidate: Candidate) -> float:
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
    db: sqlite3.Connection, candidates: Sequence[Candidate], own: Mapping[int, float]
) -> dict[int, float]:
    """An answer seldom repeats all the words of its question."""
    messages = [each for each in candidates if each.kind in ("prompt", "reply")]
    lent: dict[int, float] = {}
    for message in sorted(messages, key=lambda each: -own[each.id])[:_LENDERS]:
        place = {"session": message.session_id, "at": message.at, "key": message.key}
        for sql in _BEFORE_AND_AFTER:
            for (id_,) in db.execute(sql, place):
                lent[id_] = lent.get(id_, 0) + _NEIGHBOURS * own[message.id]
    return lent
