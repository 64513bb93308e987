"""The kind of change that a prompt or a commit is about."""

import re

from memlog.projections.rules.patterns import regex

_INTENTS = {
    "bugfix": regex(
        r"\b(?:fix(?:e[sd]|ing)?(?! (?:the |a |this )?(?:typo|docs?|readme|comments?|wording))"
        r"|hotfix|bugs?|bugfix|broken|crash(?:es|ed|ing)?|regression|failing|fails|debug:"
        r"|(?:not|n't|doesn't|isn't|stopped) work(?:ing)?)\b"
    ),
    "refactor": regex(
        r"\b(?:refactor\w*|renam(?:e|ing)|extract|simplify|clean ?up|tidy|de-?dup\w*|restructure"
        r"|reorgani[sz]e|consolidate|duplicat(?:ed|ion)|dead code|unused)\b|^(?:move|split)\b"
    ),
    "feature": regex(r"\b(?:add|implement|create|introduce|feat)\b|^(?:build|support|write)\b"),
}


def intents(text: str) -> list[str]:
    """Which of bugfix, refactor and feature the text asks for, in the order that it does."""
    opening = text[:600].lower().lstrip()
    found = {kind: pattern.search(opening) for kind, pattern in _INTENTS.items()}
    return [kind for _, kind in sorted((at.start(), kind) for kind, at in found.items() if at)]


def type_of_change(subject: str) -> str:
    """The type of a commit, by its subject."""
    is_chore = re.match(r"(?:docs|chore|ci|style|test|build)[:(]", subject)
    return "change" if is_chore else (*intents(subject), "change")[0]
