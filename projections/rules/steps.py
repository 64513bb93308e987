"""Comparing next steps with one another, and with what was said and done later."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from memlog.projections.rules.patterns import regex
from memlog.projections.rules.words import ORDERS, share, stemmed, stems, topics

_EMPTY = stemmed(
    "a an the to of for in on at by with from into and or as is are was were be been it its"
    " this that these those i we you ve s now also then all new per has have so our your"
    " add write wrote written build built create implement make made do done finish complete"
    " feat chore update apply wire up yet isn aren t still need"
)
_SYNONYMS = {"delet": "remov", "drop": "remov", "resolv": "fix", "document": "doc", "ran": "run"}
# Work about a thing, which is not the thing itself.
_ASPECTS = stemmed(
    "test doc plan design review investigate research explore read check remove revert disable"
    " fix stub draft start prepare spec rename refactor deploy commit todo"
)
_ROUNDABOUT = stemmed("test doc plan design review investigate research explore stub draft spec")
_UNFINISHED = regex(
    r"n't\b|\b(?:not|never|no|yet|still|will|would|should|could|might|needs?|todo|wip|partly"
    r"|partial(?:ly)?|pending|remains?|later|next|fail(?:s|ed|ing)?|except|if|unable)\b|\?"
)
_CIRCUMSTANCE = regex(r" (?:for|to|with|in|on|so|before|ahead of|and) ")
_ASIDE = regex(r" \([^()]*\)")
# How a list numbers it, or a commit's type where that says nothing about what was done.
_LABEL = regex(
    r"\A(?:\w+ \d+\w?(?: \(.*?\))?(?::| [-–—])|(?:feat|fix|refactor|chore|perf)(?:\(.*?\))?!?:) +"
)
_NAME = regex(r"(?<=[a-z] )(?:[A-Z]\w+|`[^`]+`)")
_QUANTITY = regex(r"(?<= )\d+ (?=[a-z]+s\b)")
_ORIGIN = regex(r"\bfrom (\w+)")
_VERDICTS = ("pass", "work")
_BRIEF = 5  # words. A longer step is never repeated word for word.
_EXPLANATION = regex(r" [-–—] |: ")
_REFUTES = regex(
    r"was(?:n't| not) (?:the|an?) |turned out|red herring|irrelevant|not the (?:cause|problem)"
)
_VERBS = stemmed(" ".join(ORDERS))


class _Words(NamedTuple):
    """Stems, without the words that say nothing."""

    all: frozenset[str]
    head: frozenset[str]  # those before the first "for", "with" or the like
    focus: frozenset[str]  # "add order export" and "export orders" are both about the export
    name: frozenset[str]  # those before a dash or a colon that explains them
    names: frozenset[str]  # those with a capital, or in code
    first: str
    origin: str  # the word after "from", which tells a move from its reverse
    reservations: frozenset[str]


def same_step(first: str, second: str) -> bool:
    """Whether two wordings name one piece of work."""
    if not (_QUANTITY.search(first) and _QUANTITY.search(second)):  # one only says how many
        first, second = _QUANTITY.sub("", first), _QUANTITY.sub("", second)
    briefer, fuller = _words(first), _words(second)
    if len(briefer.all) > len(fuller.all):
        briefer, fuller, first, second = fuller, briefer, second, first
    if not briefer.all:
        return first.casefold() == second.casefold()
    if len(briefer.name) > 1 and briefer.name == fuller.name != briefer.all:
        return True  # one name, explained in two ways
    if not briefer.all <= fuller.all or _are_opposed(briefer, fuller):
        return False
    if briefer.all == fuller.all:
        return True
    if briefer.all <= _ASPECTS or not _ASPECTS.isdisjoint(fuller.all - briefer.all):
        return False
    is_bare_mention = " " not in first and briefer.first == fuller.first
    return is_bare_mention or briefer.head <= fuller.head <= briefer.all


def finishes(statement: str, step: str) -> bool:
    """Whether a completed to-do, a commit's subject or a `Closing.finished` line settles a step."""
    said, wanted = _words(statement), _words(step)
    if not wanted.all:
        return statement.casefold() == step.casefold()
    if not said.reservations <= wanted.reservations or _are_opposed(said, wanted):
        return False
    if len(wanted.all) > _BRIEF:
        return _covers(said, wanted)
    if said.focus.isdisjoint(wanted.all) or (said.head & _ASPECTS) - wanted.all:
        return False
    missing, extra = wanted.all - said.all, said.all - wanted.all
    if not missing:
        return not (extra and wanted.all <= _ASPECTS)  # "write tests" names no particular ones
    is_vital = missing & (wanted.head | _ASPECTS) or any(word.isdigit() for word in missing)
    # With words of its own, it may be "on the home page" where "on the post page" was wanted.
    return not is_vital and not extra and len(missing) * 2 <= len(wanted.all)


def has_reservations(statement: str) -> bool:
    return bool(_UNFINISHED.search(statement.lower()))


def withdraws(statement: str, step: str) -> bool:
    """Whether a statement that something isn't needed, or wasn't so, is about this step."""
    wanted = topics(_EXPLANATION.split(step, maxsplit=1)[0]) or topics(step)
    said = topics(statement)
    if _REFUTES.search(statement) and share(wanted - _VERBS, said) >= 0.5:
        return True
    return share(wanted, said) > 0.5 or (len(wanted & said) > 1 and share(said, wanted) >= 0.5)


def is_mentioned(step: str, done: Iterable[str]) -> bool:
    """Whether half of what it is about comes up in these accounts of work."""
    said = frozenset[str]().union(*(topics(text) for text in done if not has_reservations(text)))
    return share(topics(step) - _VERBS, said) >= 0.5


def resembles(first: str, second: str) -> bool:
    """Whether one may be the other, as somebody else put it."""
    briefer, fuller = sorted((topics(first), topics(second)), key=len)
    is_numbered_alike = all(word in fuller for word in briefer if word.isdigit())
    return first == second or (is_numbered_alike and share(briefer, fuller) > 0.6)


def _covers(said: _Words, wanted: _Words) -> bool:
    if (said.head & _ROUNDABOUT) - wanted.all or (wanted.head & _ROUNDABOUT) - said.all:
        return False
    if said.names - wanted.all and wanted.names - said.all:  # the same work, on something else
        return False
    has_name = (
        len(wanted.name) > 1 and wanted.name <= said.all and not said.head & _ASPECTS - wanted.all
    )
    is_its_gist = len(said.all & wanted.all) > 3 and share(said.all, wanted.all) >= 0.75
    return has_name or is_its_gist or share(wanted.all, said.all) >= 0.6


def _are_opposed(one: _Words, other: _Words) -> bool:
    return bool(one.origin and other.origin) and one.origin != other.origin


@lru_cache(maxsize=8192)
def _words(text: str) -> _Words:
    names = frozenset(_stems(" ".join(_NAME.findall(text[:400]))))
    text = _ASIDE.sub("", _LABEL.sub("", text[:400].lower()))
    found = _stems(text)
    head = _stems(_CIRCUMSTANCE.split(text, maxsplit=1)[0]) or found
    last = [stem for stem in head if stem not in _VERDICTS][-1:]
    opening = [stem for stem in _stems(text.partition(" ")[0]) if stem not in _ASPECTS]
    origin = _ORIGIN.search(text)
    return _Words(
        all=frozenset(found),
        head=frozenset(head),
        focus=frozenset(opening + last),
        name=frozenset(_stems(_EXPLANATION.split(text, maxsplit=1)[0]) if text[:1] != "`" else ()),
        names=names,
        first=found[0] if found else "",
        origin=origin[1] if origin else "",
        reservations=frozenset(_UNFINISHED.findall(text)),
    )


def _stems(text: str) -> list[str]:
    return [_SYNONYMS.get(stem, stem) for stem in stems(text) if stem not in _EMPTY]
