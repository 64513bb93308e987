"""What the agent's closing reply says about its turn."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memlog.projections.rules.next_steps import next_steps
from memlog.projections.rules.prose import Line, gist, lines_of, sentences
from memlog.projections.rules.wording import clipped

_DECISION = re.compile(
    r"(?:(?:so|ok|okay),? )?(?:(?:we|i)(?:'ve| have)? (?:decided|chose|opted|agreed (?:on|to)"
    r"|settled on|went with)|(?:we|i)(?:'ll| will|'re|'m) (?:go|going|stick|sticking) with"
    r"|(?:design )?decision: \S|decided (?:to|on|against)|went with|going with|opted (?:for|to)"
    r"|chose |i (?:used|kept|picked) .{3,100} (?:instead of|rather than) )",
    re.IGNORECASE,
)
_DECISIONS = re.compile(r"(?:key |design )*decisions?(?: made)?:?", re.IGNORECASE)
_DONE = re.compile(
    r"^\W*(?:(?:i|we)(?:'ve| have)? )?(?:also |now |successfully )?(?:added|fixed|implemented|wrote"
    r"|written|built|created|removed|deleted|updated|renamed|moved|migrated|finished|completed"
    r"|committed|pushed|merged|replaced|refactored|documented|deployed|resolved)\b"
    r"|\b(?:is|are) (?:now )?(?:done|finished|complete|fixed|implemented|merged|in place)\b"
    r"|\b(?:has|have) been (?:added|fixed|implemented|removed|updated|written)\b"
    r"|\bnow (?:works?|pass(?:es)?|has|have|supports?)\b|\b(?:is|are) now \w+ed\b"
    r"|\btests?\b.{0,100}\bpass(?:es|ed)?\b",
    re.IGNORECASE,
)
_RESERVED = re.compile(
    r"n't\b|\?$|\b(?:not|if|once|when|until|would|should|will|yet|still|but)\b", re.IGNORECASE
)
_CLAUSE = re.compile(r"; |, but ")


class Closing(NamedTuple):
    """Each item is one plain line."""

    outcome: str = ""  # what was done or found, in a sentence or two
    decisions: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()
    finished: tuple[str, ...] = ()  # the statements that something is done


def read_reply(text: str) -> Closing:
    lines = list(lines_of(text))
    said = [each[:400] for line in lines if line.kind != "heading" for each in sentences(line.text)]
    steps = _distinct(next_steps(lines), 12)
    stated = [each for each in said if _DECISION.match(each) and not each.endswith(("?", ":"))]
    clauses = (clause for sentence in said for clause in _CLAUSE.split(sentence))
    done = (
        clause
        for clause in clauses
        if " " in clause
        and _DONE.search(clause)
        and not _RESERVED.search(clause)
        and clause.rstrip(".") not in steps
    )
    return Closing(
        outcome=gist(text, 240),
        decisions=_distinct([*stated, *_listed_decisions(lines)], 6),
        next_steps=steps,
        finished=_distinct(done, 20),
    )


def _listed_decisions(lines: list[Line]) -> Iterable[str]:
    under_label = False
    for line in lines:
        if line.kind != "item":
            under_label = bool(_DECISIONS.fullmatch(line.text))
        elif under_label and not line.indent and not line.text.endswith(("?", ":")):
            yield line.text


def _distinct(texts: Iterable[str], most: int) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (clipped(text, 200) for text in texts))))[:most]
