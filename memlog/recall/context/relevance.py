"""Which lessons and memories bear on a text, by their words and by their meaning."""

from collections.abc import Iterator
from typing import NamedTuple

from memlog import languages
from memlog.extras import why_no_vectors
from memlog.recall.context.knowledge import Knowledge, Known
from memlog.recall.context.situation import Situation
from memlog.recall.search import semantic
from memlog.recall.search.terms import Terms

_CANDIDATES = 12
_PAIRS = 20
_MEANT = 600  # characters of a prompt that are embedded
_PATIENCE = {True: 0.1, False: 3.0}  # seconds, by whether a hook is waiting


class Bearing(NamedTuple):
    item: Known
    score: float  # BM25, as a share of the best
    shared: int  # words of the text that it has
    evidence: float  # their rarity together, where 1 is that of a word which one item alone has
    foreseen: float  # the share of the text's weight that lies in the words of its `When:`


def by_words(terms: Terms, knowledge: Knowledge) -> Iterator[Bearing]:
    """The best first."""
    is_foreign = not languages.is_english(terms.subject)
    typed = terms.typed if is_foreign else {}
    stems = {word: languages.stems_of(typed.get(word, "")) for word in terms.words}
    sought = [*terms.words, *terms.pairs[:_PAIRS]]
    found = knowledge.best(sought, [stem for each in stems.values() for stem in each], _CANDIDATES)
    weights = {word: knowledge.rarity(word) for word in terms.words} if found else {}
    for item, score in found:
        has, foresees = (
            knowledge.words_of(f"{item.name} {item.text}"),
            knowledge.words_of(item.applies_when),
        )
        inflected = languages.stems_in(f"{item.text} {item.when}") if is_foreign else set()
        in_when = [word for word in weights if word in foresees]
        shared = [
            w for w in weights if w in has or w in foresees or not inflected.isdisjoint(stems[w])
        ]
        yield Bearing(
            item,
            score / found[0][1],
            len(shared),
            sum(map(weights.__getitem__, shared)) / knowledge.rarest,
            sum(map(weights.__getitem__, in_when)) / sum(weights.values()),
        )


def by_meaning(situation: Situation, knowledge: Knowledge) -> dict[Known, float]:
    """The similarity of the nearest to the prompt. The default model knows English alone."""
    text = situation.prompt[:_MEANT]
    if why_no_vectors() or not (knowledge.items and languages.is_english(text)):
        return {}
    question = semantic.NearestKnown(text, (situation.project_id, ""), _CANDIDATES)
    near = semantic.nearest_known(situation.home, question, _PATIENCE[situation.hurried])
    by_digest = knowledge.by_digest(situation.settings.embedding_model) if near else {}
    found = (
        (by_digest.get(digest) or knowledge.memories.get(id_), each) for id_, digest, each in near
    )
    return {item: similarity for item, similarity in reversed(list(found)) if item}
