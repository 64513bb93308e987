"""The words by which two texts are found to be about the same thing."""

import re
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from memlog.projections.rules.patterns import regex
from memlog.text import vocabulary

_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.lowercase())
    .filter(Filter.stemmer("english"))
    .build()
)
_UNSPACED = regex(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")  # Thai, Japanese, Chinese
_HUMP = regex(r"(?<=[a-z])(?=[A-Z][a-z])")

# Verbs with which work is asked for.
ORDERS = vocabulary(
    "add adjust allow analyse analyze apply audit backfill build bump cache change clean configure"
    " consolidate convert create debug delete deploy describe design disable document draft drop"
    " enable ensure explain export extend extract find finish fix generate handle hide implement"
    " import improve increase install integrate introduce investigate lower make migrate move"
    " optimise optimize port prepare publish raise reduce refactor release remove rename"
    " reorganize replace research resolve restore review rework rewrite rotate run set show"
    " simplify speed split store style support switch translate update upgrade use validate wire"
    " write"
)
_ONLY_LOOK = vocabulary("analyse analyze describe explain find review run show use")


def stems(text: str) -> list[str]:
    """In their order. A script without spaces gives pairs of characters."""
    if not text.isascii():
        text = _UNSPACED.sub(_in_pairs, text.encode(errors="replace").decode())
    return _STEMMER.analyze(text)


def stemmed(words: str) -> frozenset[str]:
    return frozenset(stems(words))


def _in_pairs(run: re.Match[str]) -> str:
    return "".join(f" {run[0][at : at + 2]} " for at in range(max(len(run[0]) - 1, 1)))


_COMMON = stemmed(
    "a an the to of for in on at by with from into onto over out up down off and or nor but as if"
    " so than then too very also just only still again now here there is are was were be been being"
    " am do does did done doing have has had will would shall should can could may might must it"
    " its this that these those they them their i me my we us our you your he she what which who"
    " when where why how whats all any some each every both other another more most much many no"
    " not don doesn didn isn wasn aren won dont im ive ll ve re let lets about after before because"
    " instead rather since via per yes ok okay please thanks well like want need think know see"
    " look get go make use add new one thing stuff way work really actually maybe same sure good"
)


@lru_cache(maxsize=8192)
def topics(text: str) -> frozenset[str]:
    """The stems that say what a text is about. `fetchUser` counts as two."""
    found = stems(_HUMP.sub(" ", text[:1200]))
    return frozenset(stem for stem in found if len(stem) > 1 or stem.isdigit()) - _COMMON


def share(part: frozenset[str], whole: frozenset[str] | set[str]) -> float:
    """How much of the one is in the other."""
    return len(part & whole) / len(part) if part else 0.0


def length(text: str) -> int:
    """In words, or about as many in a script without spaces."""
    unspaced = 0 if text.isascii() else sum(map(len, _UNSPACED.findall(text)))
    return len(text.split()) + unspaced // 2


def is_order(sentence: str) -> bool:
    return _verb(sentence) in ORDERS


def orders_a_change(sentence: str) -> bool:
    return _verb(sentence) in ORDERS - _ONLY_LOOK


def _verb(sentence: str) -> str:
    return sentence.partition(" ")[0].lower().rstrip(":,")
