"""What a prompt brings: the lessons and memories that bear on it, or failing those, a quotation."""

from concurrent.futures import ThreadPoolExecutor

from memlog.recall.context import presenting, quotes, relevance
from memlog.recall.context.knowledge import Knowledge, Known, knowledge_of
from memlog.recall.context.lines import ToldLine
from memlog.recall.context.situation import Situation
from memlog.recall.search import terms as parsing
from memlog.recall.search.terms import Terms

_WORDS = 120  # of a prompt, which is known by its start
_BEST = 6  # among which those not told yet are chosen, so that a long session isn't told ever worse
_MOST = 4
_EVIDENCE = 1.6
_FORESEEN = 0.6
_NEAR = 0.4  # a similarity that is enough by itself
_MEANING = 1.5  # what a similarity counts for, beside BM25
_REPEATED = 0.1  # and each further session that learned it


def for_prompt(situation: Situation) -> list[ToldLine]:
    if not (situation.settings.briefing and situation.settings.context_tokens):
        return []
    knowledge, terms = knowledge_of(situation), parsing.parse(situation.prompt, _WORDS)
    bearing = _bearing(situation, knowledge, terms)
    if chosen := list(presenting.fresh(bearing[:_BEST], situation, _MOST)):
        return [presenting.PREFACE, *presenting.updated_lines_for(chosen, knowledge, situation)]
    return (
        []
        if any(item.topic in situation.topics for item in bearing[:1])
        else quotes.for_prompt(situation, terms)
    )


def _bearing(situation: Situation, knowledge: Knowledge, terms: Terms) -> list[Known]:
    """The best first."""
    with ThreadPoolExecutor(1) as meanwhile:
        asking = (
            meanwhile.submit(relevance.by_meaning, situation, knowledge)
            if len(terms.words) > 1
            else None
        )
        worded = list(relevance.by_words(terms, knowledge))
    near = asking.result() if asking else {}
    scores = {each.item: each.score for each in worded}
    bearing = {item for item, similarity in near.items() if similarity >= _NEAR}
    bearing.update(
        each.item
        for each in worded
        if (each.shared > 1 and each.evidence >= _EVIDENCE) or each.foreseen >= _FORESEEN
    )
    farthest = min(near.values(), default=0)

    def score(item: Known) -> tuple[float, int, str]:
        total = scores.get(item, 0) + _MEANING * near.get(item, farthest)
        return total + _REPEATED * min(item.sessions, 4), item.at, item.text

    return sorted(bearing, key=score, reverse=True)
