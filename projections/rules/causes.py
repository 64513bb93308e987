"""Why something went wrong, and what didn't put it right, as a reply states them."""

import re
from collections.abc import Iterable, Sequence

from memlog.projections.rules.accounts import ACCOUNT_LENGTH, is_statement
from memlog.projections.rules.prose import Line, sentences, without_filler
from memlog.projections.rules.wording import as_sentence, whole

_CAUSE_LABEL = re.compile(r"\W*(?:the )?(?:root )?(?:causes?|problem|bug|issue|diagnosis)\W*", re.I)
_CAUSE = re.compile(
    r"(?:root cause|cause|(?:the )?(?:real |actual )?(?:problem|bug|issue))(?::| [-–—]) (?P<is>.+)"
    r"|(?:.{0,60}, )?the (?:\w+ ){0,2}(?:cause|culprit|problem|bug|issue) (?:\w+ ){0,4}?"
    r"(?:was|is)\b(?! (?:now |already )?(?:fixed|resolved|solved|gone|not|clear)).{8,}"
    r"|.{3,120}\b(?:was|were|is|are) caused by .+"
    r"|.{0,100}\b(?:fail(?:ed|ing|s)|crash(?:ed|es)|broke|hung|happen(?:ed|s)|occur(?:red|s)"
    r"|timed out) because .+",
    re.IGNORECASE,
)
_GUESS = re.compile(
    r"\b(?:probably|likely|maybe|perhaps|possibly|might|may|could|would|seems?|appears?|suspect"
    r"|i think|guess|if|either)\b",
    re.IGNORECASE,
)
_DEAD_END = re.compile(
    r"(?:i|we) (?:first |also |initially )?tried .{5,200}\bbut\b.+"
    r"|(?!it |that |this ).{8,150} (?:didn't|did not) (?:work|help|fix)\b.*",
    re.IGNORECASE,
)


def cause(lines: Sequence[Line]) -> str:
    """The cause that it says it has found. A guess is none."""
    labelled = False
    for line in lines:
        for sentence in sentences(line.text[:2000]):
            sentence = without_filler(sentence)
            if _CAUSE_LABEL.fullmatch(sentence):
                labelled = True
                continue
            found = _CAUSE.fullmatch(sentence[:400])
            text = (found and found["is"]) or sentence
            if (found or labelled) and is_statement(text) and not _GUESS.search(text):
                return whole([as_sentence(text)], ACCOUNT_LENGTH)
            labelled = False
    return ""


def dead_ends(said: Iterable[str]) -> list[str]:
    return [each for each in said if _DEAD_END.fullmatch(each) and is_statement(each)]
