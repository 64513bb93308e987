"""One order of turns, from their words and their meaning."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlog.projections.records import Outline
from memlog.recall.search.periods import Period

_NEAREST = 3  # of a session's records; a memory, which stands alone, counts for all


class Weights(NamedTuple):
    """What a turn gains beside its BM25. `benchmarks/recall.py --cross-validate` tries others."""

    meaning: float = 0.6  # its own similarity
    session_meaning: float = 1.0  # the mean of its session's best similarities
    session_words: float = 0.1  # the BM25 of its session's next best turn
    session_coverage: float = 0.4  # the share of the query that its session's turns have together
    # The factors for
    in_period: float = 2.0  # a turn from a date that the query names,
    summary: float = 0.75  # and a summary, which repeats what the turns say.


class Evidence(NamedTuple):
    turns: Sequence[Outline]  # the record that leads each
    words: Mapping[int, float]  # by the turn's id
    coverage: Mapping[str, float]  # by session
    meanings: Sequence[tuple[Outline, float]]  # of records
    periods: Sequence[Period]


WEIGHTS = Weights()


def rank(evidence: Evidence, weights: Weights = WEIGHTS) -> list[tuple[Outline, float]]:
    """Best first, and of equals the newest."""
    own: dict[int, float] = defaultdict(float)
    meanings: dict[str, list[float]] = defaultdict(list)
    for record, similarity in evidence.meanings:
        own[record.turn_id] = max(own[record.turn_id], similarity)
        meanings[record.session] += [similarity] * (1 if record.session_id else _NEAREST)
    words: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for turn in evidence.turns:
        words[turn.session].append(0 if turn.kind == "summary" else evidence.words.get(turn.id, 0))

    def score(turn: Outline) -> float:
        total = evidence.words.get(turn.id, 0) + weights.meaning * own[turn.id]
        nearest = heapq.nlargest(_NEAREST, meanings[turn.session])
        total += weights.session_meaning * sum(nearest) / _NEAREST
        total += weights.session_coverage * evidence.coverage.get(turn.session, 0)
        total += weights.session_words * heapq.nlargest(2, words[turn.session])[1]
        total *= weights.in_period if any(p.holds(turn.at) for p in evidence.periods) else 1
        return total * (weights.summary if turn.kind == "summary" else 1)

    scored = ((turn, round(score(turn), 5)) for turn in evidence.turns)
    return sorted(scored, key=lambda each: (-each[1], -each[0].at, each[0].key))
