"""Text that the agent drafts for somebody else, which says nothing about the work in hand."""

import re
from collections.abc import Iterator, Sequence

from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line

_GENRES = (
    r"(?:blog|post|article|essay|e-?mail|newsletter|tweet|announcement|letter|memo|speech|copy"
    r"|(?:slack|discord|status|team) (?:message|update)|message (?:to|for)|reply to|prompt"
    r"|release notes|changelog entry|(?:issue|ticket|pr) (?:text|description|body))s?"
)
_ASKS_FOR_ONE = regex(
    rf"(?<!the )(?<!a )\bdraft (?:a|an|me|the|up|some)\b|\b(?:write|rewrite|compose|polish|reword"
    rf"|give me|provide|work on) (?:[\w'-]+ ){{0,4}}{_GENRES}\b(?! (?:\w+ )?"
    r"(?:page|model|table|endpoint|route|handler|service|component|form|tests?|parser"
    r"|function|api|validat\w+|sender))",
    re.IGNORECASE,
)
_HANDS_ONE_OVER = regex(
    rf"\b(?:here(?:'s| is)|below is)\b.{{0,60}}\b(?:draft|rewrite|{_GENRES})\b.{{0,80}}"
    r"|^\W*(?:\w+ ){0,2}draft\b.{0,60}|^subject: .+",
    re.IGNORECASE,
)


def asks_for_a_draft(prompt: str) -> bool:
    return bool(_ASKS_FOR_ONE.search(prompt))


def without_drafts(lines: Sequence[Line]) -> Iterator[Line]:
    """A draft runs from the line that hands it over to the last rule, or else to the end."""
    for start, line in enumerate(lines):
        yield line
        if line.kind != "item" and _HANDS_ONE_OVER.search(line.text[-200:]):
            rules = [at for at in range(start + 2, len(lines)) if lines[at].kind == "rule"]
            is_set_off = any(each.kind == "block" for each in lines[start + 1 : start + 2])
            if not is_set_off:
                yield from lines[rules[-1] :] if rules else ()
                return
