"""What a prompt asks for."""

import re

from memlog.projections.rules.prose import lines_of, sentences
from memlog.projections.rules.wording import capitalised, clipped

_LONGEST_REQUEST = 160
_ASSENT = (
    r"(?:yes|yeah|yep|yup|y|no|nope|ok(?:ay)?|sure|please|thanks|thank you|great|good|nice|cool"
    r"|perfect|right|alright|ah|oh|hm+|so|and|now|then|lgtm|hi|hey|hello)"
)
_GO_ON = re.compile(
    rf"(?:\W++|(?:{_ASSENT}|continue|proceed|resume|go(?: on| ahead| for it)?|carry on|keep going"
    r"|(?:let'?s )?do (?:it|that|this|so|both)|(?:sounds|looks) good|try again|retry|next|done"
    r"|both|all|\d{1,2}|[a-d]|/(?:clear|compact|exit|model|status|cost))\b)*+",
    re.IGNORECASE,
)
_OPENER = re.compile(rf"(?:{_ASSENT}[,.!]+ +|please )++", re.IGNORECASE)
_PLAN = re.compile(r"Implement the following plan:\s+#* *(?:Plan: )?([^\n]+)")
_INTENTS = {
    "bugfix": re.compile(
        r"\b(?:fix(?:e[sd]|ing)?(?! (?:the |a |this )?(?:typo|docs?|readme|comments?|wording))"
        r"|hotfix|bugs?|bugfix|broken|crash(?:es|ed|ing)?|regression|failing|fails|debug:"
        r"|(?:not|n't|doesn't|isn't|stopped) work(?:ing)?)\b"
    ),
    "refactor": re.compile(
        r"\b(?:refactor\w*|renam(?:e|ing)|extract|simplify|clean ?up|tidy|de-?dup\w*|restructure"
        r"|reorgani[sz]e|consolidate|duplicat(?:ed|ion)|dead code|unused)\b|^(?:move|split)\b"
    ),
    "feature": re.compile(
        r"\b(?:add|implement|create|introduce|feat)\b|^(?:build|support|write)\b"
    ),
}


def read_request(prompt: str) -> str:
    """The request in one line, or "" for a prompt that only says to go on."""
    prompt = prompt.lstrip("\ufeff").strip()
    if _GO_ON.fullmatch(prompt[:200]):
        return ""
    if plan := _PLAN.match(prompt):
        return clipped(f"Implement the plan: {plan[1]}", _LONGEST_REQUEST)
    text = " ".join(line.text for line in lines_of(prompt[:4000])) or prompt[:4000]
    if opener := _OPENER.match(text):
        text = text[opener.end() :] or text
    if len(text) > _LONGEST_REQUEST:
        # After a long paste or a long story, the question often comes last.
        first, *others = sentences(text)
        if len(prompt) < 4000 and others and others[-1].endswith("?") and len(others[-1]) < 90:
            text = f"{clipped(first, _LONGEST_REQUEST - len(others[-1]) - 1)} {others[-1]}"
    return clipped(capitalised(text), _LONGEST_REQUEST)


def intents(text: str) -> list[str]:
    """Which of bugfix, refactor and feature the text asks for, in the order that it does."""
    opening = text[:600].lower().lstrip()
    found = {kind: pattern.search(opening) for kind, pattern in _INTENTS.items()}
    return [kind for _, kind in sorted((at.start(), kind) for kind, at in found.items() if at)]


def type_of_change(subject: str) -> str:
    """The type of a commit, by its subject."""
    is_chore = re.match(r"(?:docs|chore|ci|style|test|build)[:(]", subject)
    return "change" if is_chore else (*intents(subject), "change")[0]
