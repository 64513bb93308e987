"""Comparing next steps with one another, and with what was done later.

Dropping a step that is still open is the worse error, so in doubt the answer is no.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

_STEMMER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.lowercase())
    .filter(Filter.stemmer("english"))
    .build()
)
_EMPTY = frozenset(
    _STEMMER.analyze(
        "a an the to of for in on at by with from into and or as is are was were be been it its"
        " this that these those i we you ve s now also then all new per has have so our your"
        " add write wrote written build built create implement make made do done finish complete"
        " feat chore"
    )
)
_SYNONYMS = {"delet": "remov", "drop": "remov", "resolv": "fix", "document": "doc", "ran": "run"}
# Work about a thing, which is not the thing itself.
_ASPECTS = frozenset(
    _STEMMER.analyze(
        "test doc plan design review investigate research explore read check remove revert disable"
        " fix stub draft start prepare spec rename refactor deploy commit todo"
    )
)
_UNFINISHED = re.compile(
    r"n't\b|\b(?:not|never|no|yet|still|will|would|should|could|might|needs?|todo|wip|partial(?:ly)?"
    r"|partly|pending|remains?|later|next|fail(?:s|ed|ing)?|except|if)\b|\?"
)
_CIRCUMSTANCE = re.compile(r" (?:for|to|with|in|on|so|before|ahead of|and) ")
_ASIDE = re.compile(r" \([^()]*\)")


class _Words(NamedTuple):
    all: frozenset[str]
    head: frozenset[str]  # those before the first "for", "with" or the like
    first: str
    reservations: frozenset[str]


def same_step(first: str, second: str) -> bool:
    """Whether two wordings name one piece of work."""
    one, other = _words(first), _words(second)
    if not one.all or not other.all:
        return first.casefold() == second.casefold()
    if one.all == other.all:
        return one.first == other.first or len(one.all) <= 3
    if one.first != other.first or not (one.all < other.all or other.all < one.all):
        return False
    return (
        one.first not in _ASPECTS or min(len(one.all), len(other.all)) > 1
        if _alike(one, other)
        else False
    )


def finishes(statement: str, step: str) -> bool:
    """Whether a completed to-do, a commit's subject or a `Closing.finished` line settles a step."""
    said, wanted = _words(statement), _words(step)
    if not wanted.all:
        return statement.casefold() == step.casefold()
    if said.head.isdisjoint(wanted.all) or not said.reservations <= wanted.reservations:
        return False
    if (said.head & _ASPECTS) - wanted.all:
        return False
    missing = wanted.all - said.all
    is_vital = missing & (wanted.head | _ASPECTS) or any(word.isdigit() for word in missing)
    is_rival = missing and said.all - wanted.all  # "on the home page" for "on the post page"
    return not is_vital and not is_rival and len(missing) * 2 <= len(wanted.all)


def _alike(one: _Words, other: _Words) -> bool:
    return _ASPECTS.isdisjoint(one.all ^ other.all)


@lru_cache(maxsize=8192)
def _words(text: str) -> _Words:
    text = _ASIDE.sub("", text[:400].lower())
    stems = _stems(text)
    head = _stems(_CIRCUMSTANCE.split(text, maxsplit=1)[0]) or stems
    reservations = frozenset(_UNFINISHED.findall(text))
    return _Words(frozenset(stems), frozenset(head), stems[0] if stems else "", reservations)


def _stems(text: str) -> list[str]:
    stems = _STEMMER.analyze(text.encode(errors="replace").decode())
    return [_SYNONYMS.get(stem, stem) for stem in stems if stem not in _EMPTY]
