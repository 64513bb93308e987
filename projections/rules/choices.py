"""The sentences that state a decision."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from memlog.projections.rules.choice_parts import OPENING, PLACES, SETTLES, VAGUE, parts_of
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line, leans_back, sentences, without_filler
from memlog.projections.rules.wording import as_sentence
from memlog.projections.rules.words import is_order, length, stemmed, topics

_LONGEST = 320
_CHOOSING_VERBS = r"(?:use|keep|store|switch|stay|standardi[sz]e on|host|not use)"
_STATES_ONE = regex(
    rf"{OPENING}(?:(?:{SETTLES}) "
    rf"|(?:we(?:'ll| will|'re going to)|let'?s) (?:just )?{_CHOOSING_VERBS} "
    r"|(?:(?:we|i)(?:'ve| have|'re)? )?switch(?:ed|ing) [^`]{0,40}from [^`]+ to "
    rf"|we(?:'ll| will|'re| are) {PLACES} (?:.+ )?(?:in|on|to|as) (?-i:[A-Z`])"
    r"|.{3,40} will (?:be (?:stored|kept|hosted)|live) (?:in|on) "
    r"|(?:(?:we|i)(?:'ve| have)? )?dropped .+ in favou?r of "
    r"|(?:i|we) (?:used|kept|picked|left) .{3,100} (?:instead of|rather than) "
    r"|(?:[\w ]{3,30}: )?used .{3,100} (?:instead of|rather than) .+ (?:because|since) "
    r"|(?:i|we) (?:deliberately|intentionally) )",
    re.IGNORECASE,
)
_ORDERS_ONE = regex(
    rf"{OPENING}(?:(?:use|keep|store) .{{2,80}} (?:instead of|rather than) "
    r"|switch .{0,40}from .+ to |.{3,40} (?:should|must|will) .{3,80}(?:, not| instead of) \S)",
    re.IGNORECASE,
)
_NAMES_ONE = regex(r"(?:use|keep|store|adopt|switch) .+ (?:for|in|as|to|instead of) ", re.I)
_OVERTURNS = regex(
    r"(?:\w+(?:\(.*\))?!?: |(?:i|we)(?:'ve| have)? )?"
    r"(?:replaced? .+ with |(?:removed?|drop(?:ped)?) .{3,40}$"
    r"|(?:switch(?:ed)?|migrated?|moved?|changed?) .*from .+ to )"
    r"|.*\bno longer us(?:es?|ing) ",
    re.IGNORECASE,
)
_UNSETTLED = regex(
    r"\b(?:if|unless|maybe|perhaps|probably|might|whether|i'd|i propose|i recommend|i suggest|tbd"
    r"|your call|open question|vs|versus)\b|\?|:$",
    re.IGNORECASE,
)
_LABEL = regex(
    r"\W*(?:(?:key|design|main|notable|architectur\w+|technical|user|all) )*"
    r"decisions?(?: (?:made|taken|captured|locked(?: in)?|baked in))?"
    r"(?: (?:in|from) (?:the )?\w+| \([^()]*\))?\W*",
    re.IGNORECASE,
)
_WHY = r"(?:because|since|to avoid|to keep|so that|for (?:[\w-]+ )?(?:consistency|compat\w*))\b"
_REASONS = regex(
    rf" (?:(?<=.{{12}} )(?:instead of|rather than) .+ {_WHY}"
    r"|(?:is|are|was|were) (?:deliberately|intentionally) .{30}"
    rf"|(?:deliberately|intentionally) .+ {_WHY})"
)
_KEEPS = regex(rf"(?:I |We )?(?:[Kk]ept|[Ll]eft|Keep|Leave) .{{3,}} {_WHY}")
_APPROACH = regex(
    r"(?:(?:chosen|proposed|recommended|implementation|design) )?"
    r"(?:approach|solution|strategy|decision)(?::? *|: (?P<named>.+))",
    re.IGNORECASE,
)
_ONLY_WORK = regex(r"(?:Add|Create|Modify|Update|Change|Fix|Implement)\b(?!.* (?:instead|rather))")
_WISH = regex(
    r"\b(?:(?:i|we)(?:'d| would)? (?:prefer|rather (?:use|have|keep))"
    r"|(?:i|we) (?:\w+ly )?(?:don'?t|do not|never) want|we (?:don'?t|do not|no longer) need"
    r"|(?<!\bi )(?<!you )(?:should|must)(?:n'?t| not| never)) \S"
)
_CONTRAST = regex(r" instead\b|^instead of .+, | rather than ")
_ASKS = regex(r"\b(?:should|must|let'?s|(?:i|we) (?:want|need to|will)|we'll|(?:can|could) we)\b")
_REPORTS_A_FAULT = regex(r"^(?:why|what|how|is|does)\b|\b(?:currently|right now|but it|i see)\b")
_POINTS = regex(r"\b(?:this|these|those|here|above|below)\b|^(?:\S+ ){0,4}(?:it|that|they|them)\b")
# A later session must be told afresh whether to do these.
_ACTS = stemmed("commit push merge deploy pr")
_ONLY_REMARKS = regex(r"\Aopen\b|\b(?:unchanged|already|still works|compatible)\b", re.IGNORECASE)
_WEIGHS = regex(r"\A[^:`]{3,40}: | [-–—] |\b(?:instead of|rather than|because|since|not|so)\b")


def stated(lines: Sequence[Line], *, by_user: bool = False, lists: bool = True) -> Iterator[str]:
    """The sentences that state a decision, and the items of a list of decisions."""
    under_label = False
    for line in lines:
        said = [without_filler(each) for each in sentences(line.text[:2000])]
        if line.kind != "item":
            under_label = lists and bool(said) and bool(_LABEL.fullmatch(said[-1][:80]))
        elif under_label:
            if (
                not line.indent
                and _is_settled(line.text[:2000])
                and _stands_alone(line.text[:2000])
            ):
                yield from _fitting(said)
            continue
        for sentence in said if line.kind != "heading" else ():
            says_so = _STATES_ONE.match(sentence) or (by_user and _ORDERS_ONE.match(sentence))
            if says_so and _is_settled(sentence) and _names_a_choice(sentence):
                yield from _fitting([sentence])


def reasoned(said: Iterable[str]) -> Iterator[str]:
    """The sentences that name an alternative and why it wasn't taken."""
    for sentence in said:
        gives_a_reason = _REASONS.search(sentence) or _KEEPS.match(sentence)
        if gives_a_reason and _is_settled(sentence) and not leans_back(sentence):
            yield from _fitting([sentence])


def wished(said: Iterable[str]) -> Iterator[str]:
    """The sentences in which a person prefers one way to another, or rules one out."""
    for sentence in said:
        text = sentence.lower().rstrip("?").replace("i'd ", "i would ")  # a wish may be polite
        prefers = _CONTRAST.search(text) and (is_order(text) or _ASKS.search(text))
        if (prefers or _WISH.search(text)) and _is_settled(text):
            is_clear = len(topics(text) - VAGUE) > 2 and not _POINTS.search(text)
            if is_clear and _ACTS.isdisjoint(topics(text)) and not _REPORTS_A_FAULT.search(text):
                yield from _fitting([sentence])


def planned(lines: Sequence[Line]) -> Iterator[str]:
    """A plan's decisions: those that it states, its approach, and its orders that give a reason."""
    yield from stated(lines)
    for line, following in pairwise(lines):
        if line.kind != "item" and (label := _APPROACH.fullmatch(line.text)):
            opening = following.text if following.kind == "text" else ""
            for first in filter(_is_an_approach, sentences(label["named"] or opening)[:1]):
                yield from _fitting([f"Approach: {first}"])
    yield from reasoned(each for line in lines for each in sentences(line.text) if _orders(each))


def names_a_choice(title: str) -> bool:
    """Whether a plan's title is a decision, as "Use Redis for the queue" is."""
    return bool(_NAMES_ONE.match(title))


def overturns(statement: str) -> bool:
    """Whether a report of work, such as a commit's subject, puts one thing in another's place."""
    if len(statement) > _LONGEST:
        return False
    has_contrast = " instead of " in statement or ", not " in statement
    # "Instead of" also describes a special case, so it must say what it is about.
    says_so = _OVERTURNS.match(statement) or (has_contrast and parts_of(statement).subject)
    return bool(says_so) and _is_settled(statement)


def _is_an_approach(sentence: str) -> bool:
    is_particular = len(topics(sentence) - VAGUE) > 2 and not leans_back(sentence)
    return is_particular and _is_settled(sentence) and not _ONLY_WORK.match(sentence)


def _orders(sentence: str) -> bool:
    return is_order(sentence) or sentence.startswith(("Keep ", "Leave ", "We "))


def _is_settled(text: str) -> bool:
    return not _UNSETTLED.search(text)


def _stands_alone(item: str) -> bool:
    """A list of decisions also has mere details, which name no subject, reason or alternative."""
    return length(item) > 6 and bool(_WEIGHS.search(item)) and not _ONLY_REMARKS.search(item)


def _names_a_choice(sentence: str) -> bool:
    """ "Let's go with option 2" and "We'll keep it" mean nothing away from their place."""
    _, subject, chosen, rejected, _ = parts_of(sentence)
    if re.match(r"(?:it|that|this|these|those|them|both|your|what)\b", subject or chosen):
        return False
    return bool(topics(f"{chosen} {rejected}") - VAGUE)


def _fitting(said: list[str]) -> list[str]:
    """An item with its explanation, or else its first sentence, or else nothing."""
    texts = (as_sentence(" ".join(said[:count])) for count in (2, 1))
    return [text for text in texts if len(text) <= _LONGEST][:1]
