"""Why something went wrong, and what didn't put it right, as a reply states them."""

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile

from memlog.projections.rules.accounts import ACCOUNT_LENGTH, is_statement
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import (
    Line,
    leans_back,
    lines_of,
    sentences,
    unwrapped,
    without_filler,
)
from memlog.projections.rules.wording import as_sentence, whole
from memlog.projections.rules.words import is_order, length

_MAY_NAME_ONE = regex("cause|culprit|problem|bug|issue|diagnosis|to blame")
_CAUSE_LABEL = regex(r"\W*(?:the )?(?:root )?(?:causes?|problem|bug|issue|diagnosis)\W*", re.I)
_CAUSE = regex(
    r"(?:root cause|cause|(?:the )?(?:real |actual )?(?:problem|bug|issue))(?::| [-–—]) (?P<is>.+)"
    r"|(?:.{0,60}, )?the (?:\w+ ){0,2}(?:cause|culprit|problem|bug|issue) (?:\w+ ){0,4}?"
    r"(?:was|is) (?:\w+ly )?(?:that|an?|the|in|with|how|`|\w+ing\b).{8,}"
    r"|.{3,120}\b(?:(?:was|were|is|are) caused by .+|(?:was|were) (?:to blame|the (?:cause"
    r"|culprit)).*)"
    r"|.{0,100}\b(?:fail(?:ed|ing|s)|crash(?:ed|es)|broke|hung|happen(?:ed|s)|occur(?:red|s)"
    r"|timed out) because .+",
    re.IGNORECASE,
)
_GUESS = regex(
    r"\b(?:probably|likely|maybe|perhaps|possibly|might|may|could|would|seems?|appears?|suspect"
    r"|the same|can't|unclear|i think|guess|if|either)\b",
    re.IGNORECASE,
)
_GIVES_A_REASON = regex(
    r"n't\b|\b(?:because|since|so|but|however|to (?:avoid|prevent|eliminate|reduce|allow)|was|were"
    r"|previously|currently|instead|without|no|not|never|too|only|still|caus\w+|fail\w*|crash\w*"
    r"|slow\w*|missing|lack\w*|wrong\w*|incorrect\w*|bugs?|errors|leak\w*|broke\w*|block\w+"
    r"|regress\w+|needs?|wants?|hardcoded|duplicat\w+|times? out)\b",
    re.IGNORECASE,
)
_FIELD = regex(r"[\w-]+(?: \w+)?:(?: \S+){1,4}")  # such as "Refs: #12"
_ENGLISH = regex(r"\b(?:the|and|with|for|from)\b")
_DEAD_END = regex(
    r"(?:i|we) (?:first |also |initially )?tried .{5,200}\bbut\b.+"
    r"|(?!it |that |this ).{8,150} (?:didn't|did not) (?:work|help|fix)\b.*",
    re.IGNORECASE,
)


def cause(lines: Sequence[Line]) -> str:
    """The cause that it says it has found. A guess is none."""
    labelled = False
    for line in lines:
        if not (labelled or _MAY_NAME_ONE.search(line.text.lower())):
            continue
        said = [without_filler(each) for each in sentences(line.text[:2000])]
        for index, sentence in enumerate(said):
            found = _CAUSE.fullmatch(sentence[:400])
            text = (found and found["is"]) or sentence
            is_labelled = labelled or text != sentence
            if (found or labelled) and length(text) > 3 + 2 * is_labelled and _is_sure(text):
                more = takewhile(_is_sure, said[index + 1 : index + 2] if is_labelled else ())
                return whole(map(as_sentence, (text, *more)), ACCOUNT_LENGTH)
            labelled = bool(_CAUSE_LABEL.fullmatch(sentence))
    return ""


def reason_in(text: str) -> str:
    """Why a change is needed, from the opening of a plan, a commit's body or a pull request's.

    That often begins with background, or only says again what is done.
    """
    lines = dropwhile(lambda line: line.kind == "heading", lines_of(unwrapped(text[:4000])))
    prose = takewhile(lambda line: line.kind == "text", lines)
    said = [each for line in prose for each in sentences(line.text)][:8]
    said = [as_sentence(each) for each in said if is_statement(each)]
    telling = next((n for n, each in enumerate(said) if _GIVES_A_REASON.search(each)), None)
    if telling is None:
        is_english = any(map(_ENGLISH.search, said)) or any(map(is_order, said))
        told = (each for each in said if not _FIELD.fullmatch(each))
        return "" if is_english else whole(told, ACCOUNT_LENGTH)
    start = telling - 1 if telling and leans_back(said[telling]) else telling
    return whole(said[start:], ACCOUNT_LENGTH)


def _is_sure(sentence: str) -> bool:
    return is_statement(sentence) and not _GUESS.search(sentence)


def dead_ends(said: Iterable[str]) -> list[str]:
    return [each for each in said if _DEAD_END.fullmatch(each) and is_statement(each)]
