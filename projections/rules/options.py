"""Options that the agent puts forward, and the one that is taken."""

import re
from collections.abc import Iterable, Sequence

from memlog.projections.rules.choice_parts import VAGUE
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line, sentences
from memlog.projections.rules.reading import Choice
from memlog.projections.rules.wording import as_sentence
from memlog.projections.rules.words import topics

_OPTION = regex(
    r"\W*(?:option|approach|alternative) ([A-E1-5])(?: \([^()]*\))?(?:[:.]| [-–—]) +(\S.+)", re.I
)
_RECOMMENDED = regex(r" ?(?:\([^()]*recommend[^()]*\)|[✅⭐].*)", re.IGNORECASE)
_NUMBERED_ANSWER = regex(r"\d[.)] +\w")
_PICKS = regex(
    r"\W*(?:(?:ok|okay|yes|yeah|please|let'?s|lets|i'll|we'll|go|going|with|for|do|use|take|try"
    r"|implement|proceed|i prefer|option|approach)\b\W+)*([A-E1-5])(?:[^\w\s]| please|\s*$)(?!\d"
    r"|.*(?:\?|\b(?:or|but|instead|no|not|never|too)\b|n't))",
    re.IGNORECASE,
)


def options_in(lines: Iterable[Line]) -> tuple[str, ...]:
    """Those that a reply puts forward, each as its letter or number, a space, and its name."""
    found = (_OPTION.match(line.text) for line in lines)
    named = {
        each[1].upper(): sentences(each[2])[0].rstrip(".:")
        for each in reversed(list(found))
        if each
    }
    return tuple(
        f"{key} {_RECOMMENDED.sub('', name)}"
        for key, name in sorted(named.items())
        if len(name) < 140
    )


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
