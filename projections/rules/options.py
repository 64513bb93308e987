"""Options that the agent puts forward, and the one that is taken."""

import re
from collections.abc import Sequence
from itertools import takewhile

from memlog.projections.rules.choice_parts import VAGUE
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line, sentences
from memlog.projections.rules.reading import Choice
from memlog.projections.rules.wording import as_sentence
from memlog.projections.rules.words import length, topics

_OPTION = regex(
    r"\W*(?:option|approach|alternative) ([A-E1-5])(?: \([^()]*\))?(?:[:.]| [-–—]) +(\S.+)", re.I
)
_RECOMMENDED = regex(r" ?(?:\([^()]*recommend[^()]*\)|[✅⭐].*)", re.IGNORECASE)
_NUMBERED_ANSWER = regex(r"\d[.)] +\w")
_PICKS = regex(
    r"\W*(?:(?:ok|okay|yes|yeah|please|let'?s|i'll|we'll|go|going|with|for|do|use|take|try"
    r"|implement|proceed|i prefer|i like|option|approach)\b\W+)*([A-E1-5])"
    r"(?:[^\w\s]| please|\s*$|(?<=option .) )"
    r"(?!\d|.*(?:\?|\b(?:or|but|instead|no|not|never|too|both|[1-5]|(?-i:[B-E]))\b|n't))",
    re.IGNORECASE,
)
_LEADS_IN = regex(r"\b(?:options|approaches|alternatives|ways to)\b.{0,60}\Z", re.IGNORECASE)
_EXPLANATION = regex(r" [-–—] |: ")


def options_in(lines: Sequence[Line]) -> tuple[str, ...]:
    """Those that a reply puts forward, each as its letter or number, a space, and its name."""
    found = filter(None, (_OPTION.match(line.text) for line in reversed(lines)))
    named = {each[1].upper(): each[2] for each in found} or _listed(lines)
    names = {key: sentences(text)[0].rstrip(".:") for key, text in sorted(named.items())}
    return tuple(
        f"{key} {_RECOMMENDED.sub('', name)}" for key, name in names.items() if len(name) < 140
    )


def _listed(lines: Sequence[Line]) -> dict[str, str]:
    """The items under the last line such as "There are two options:"."""
    for at in reversed(range(len(lines))):
        line = lines[at]
        is_label = line.kind == "heading" or line.text.endswith(":")
        if is_label and line.kind != "item" and _LEADS_IN.search(line.text):
            under = takewhile(lambda each: each.kind == "item" or each.indent, lines[at + 1 :])
            items = [each.text for each in under if not each.indent]
            return {str(n): _name_of(text) for n, text in enumerate(items, 1)}
    return {}


def _name_of(item: str) -> str:
    name = _EXPLANATION.split(item, maxsplit=1)[0]
    return name if length(name) > 2 else item


def picked(options: Sequence[str], prompt: str, report: str) -> Choice | None:
    """The option that a prompt such as "go with B" takes, or that a report of work names."""
    if not options:
        return None
    names = dict(option.split(" ", 1) for option in options)
    found = None if _NUMBERED_ANSWER.match(prompt) else _PICKS.match(prompt[:200])
    cores = {key: topics(name.partition(" (")[0]) - VAGUE for key, name in names.items()}
    followed = [key for key, core in cores.items() if core and core <= topics(report)]
    key = found[1].upper() if found else followed[0] if len(followed) == 1 else ""
    if len(names) < 2 or not (chosen := names.pop(key, "")):
        return None
    rejected = "; ".join(names.values())
    return Choice(f"{as_sentence(chosen)} Chosen over: {rejected}.", "", chosen, rejected)
