"""One order from all the evidence. docs/search.md says what each part is worth."""

import heapq
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memlog.projections.keyword.documents import session_number
from memlog.projections.records import Outline, failed_among, passing_among
from memlog.search.periods import Period

_NEAREST = 3  # of a session's records; a memory, which stands alone, counts for all


class Weights(NamedTuple):
    """`benchmarks/recall.py --cross-validate` tries others."""

    # What a record gains beside its own BM25, as shares of
    meaning: float = 1.0  # its similarity,
    neighbours: float = 0.25  # the best of what was asked or answered just before and after it,
    session_words: float = 3.0  # its whole session's BM25,
    session_meaning: float = 2.5  # and the mean of its session's best similarities.
    # The factors for
    in_period: float = 2.0  # a record from a date that the query names,
    summary: float = 0.75  # and a summary, which repeats what other records say.
    # And among records, though not among sessions, for
    failed: float = 0.75  # a call that failed, as people mostly look for what worked,
    passing: float = 0.75  # a look at a file or a remark on the way to an answer,
    same_session: float = 0.97  # each better hit from its session,
    same_title: float = 0.85  # and each better hit with its title.


class Evidence(NamedTuple):
    candidates: Sequence[Outline]
    words: Mapping[int, float]  # by record id
    meaning: Mapping[int, float]
    session_words: Mapping[int, float]  # by session number
    periods: Sequence[Period]


Scored = tuple[Outline, float]

WEIGHTS = Weights()


def rank(evidence: Evidence, weights: Weights = WEIGHTS) -> list[Scored]:
    """Best first. Surroundings only lift records that match by themselves."""
    own: dict[int, float] = {}
    best: dict[tuple[str, int], float] = defaultdict(float)  # by session and side of a turn
    meanings: dict[str, list[float]] = defaultdict(list)
    for each in evidence.candidates:
        meaning = evidence.meaning.get(each.id, 0)
        own[each.id] = evidence.words.get(each.id, 0) + weights.meaning * meaning
        side = each.session, _side(each)
        best[side] = max(best[side], own[each.id])
        meanings[each.session] += [meaning] * (1 if each.session_id else _NEAREST)
    of_session = {
        session: weights.session_words * evidence.session_words.get(session_number(session), 0)
        + weights.session_meaning * sum(heapq.nlargest(_NEAREST, similarities)) / _NEAREST
        for session, similarities in meanings.items()
    }

    def score(each: Outline) -> float:
        # An answer seldom repeats all the words of its question.
        lent = best[each.session, _side(each) - 1] + best[each.session, _side(each) + 1]
        total = own[each.id] + weights.neighbours * lent + of_session[each.session]
        total *= weights.in_period if any(p.holds(each.at) for p in evidence.periods) else 1
        return total * (weights.summary if each.kind == "summary" else 1)

    return best_first((each, score(each)) for each in evidence.candidates)


def as_answers(
    db: sqlite3.Connection, ranked: Sequence[Scored], weights: Weights = WEIGHTS
) -> list[Scored]:
    """What answers comes first, and neither one session nor one recurring thing fills the page."""
    ids = [each.id for each, _ in ranked]
    factors = dict.fromkeys(passing_among(db, ids), weights.passing)
    factors |= dict.fromkeys(failed_among(db, ids), weights.failed)
    sessions: Counter[str] = Counter()
    titles: Counter[str] = Counter()
    lowered = []
    for each, score in best_first((r, score * factors.get(r.id, 1)) for r, score in ranked):
        likeness = each.likeness
        factor = weights.same_session ** sessions[each.session]
        lowered.append((each, score * factor * weights.same_title ** titles[likeness]))
        sessions[each.session] += 1
        titles[likeness] += 1
    return best_first(lowered)


def best_of_each_session(ranked: Iterable[Scored]) -> list[Scored]:
    best: dict[str, Scored] = {}
    for candidate, score in ranked:
        best.setdefault(candidate.session, (candidate, score))
    return list(best.values())


def best_first(scored: Iterable[Scored]) -> list[Scored]:
    """Of equals, the newest."""
    return sorted(scored, key=lambda each: (-round(each[1], 5), -each[0].at, each[0].key))


def _side(record: Outline) -> int:
    """Counts through a session: a prompt, what the agent then did and said, the next prompt."""
    return -2 if record.kind == "summary" else 2 * record.prompt_number + (record.kind != "prompt")
