"""A decision's subject, choice and reason, and how a later decision stands to an earlier one."""

import re
from collections.abc import Iterable
from functools import lru_cache

from memlog.projections.rules.patterns import regex
from memlog.projections.rules.reading import Choice
from memlog.projections.rules.words import share, stemmed, topics

OPENING = r"(?:(?:so|ok|okay|then|also|and|actually|in the end|for now|for [\w` -]{2,40}),? )*"
SETTLES = (
    r"(?:(?:we|i)(?:'?ve| have)? )?(?:decided(?: on| to| that)?|chose(?: to)?|opted (?:for|to)"
    r"|settled on|went with)|we(?:'ve| have)? agreed(?: on| to| that)?"
    r"|(?:(?:we|i)(?:'ll| will|'re|'m| are| am) |let'?s )?(?:go|going|stick|sticking) with"
    r"|(?:key |design |final )*decision(?: made)?:"
)
PLACES = r"(?:keep|kept|stor|put|host|run|sav|hold|mov|switch|migrat|cach|serv|send|deploy)\w*"
_LEAD = regex(
    rf"{OPENING}(?:{SETTLES}|we(?:'ll| will|'re going to|'re| are)|let'?s|i(?:'ve| have)?"
    r"|we(?:'ve| have)?) +(?:deliberately |intentionally |just )?",
    re.IGNORECASE,
)
_BESIDES = regex(r"\b(?:too|also|as well|alongside|in addition)\b", re.IGNORECASE)
_AMOUNT = regex(r"\b(?:\d+ ?[a-z%]|(?:second|minute|hour|day|week|month)s?\b)")
# Words that point at a choice without naming it, or that concern only the course of the session.
VAGUE = stemmed(
    "option approach plan solution idea suggestion recommendation recommended first second third"
    " last latter former simple simpler simplest easy different better best going keep decide"
    " choice default 1 2 3 4 5 agent agents subagent tool skill command mind moving now phase"
    " take direction route path"
)
_REASON = regex(
    r",? (?:because|since|so that|as it|to avoid|to prevent|so(?= it| we| the| they)) "
    r"|, so | [-–—] |; | \((?=[^()]{20,}\)\W*$)"
)
_PAIRS = (
    regex(r"(?:switch|mov|migrat|chang)\w* (?P<about>.*?) ?from (?P<old>.+?) to (?P<new>.+)"),
    regex(r"(?:replac|drop)\w* (?P<old>.+?) (?:with|in favou?r of) (?P<new>.+)"),
    regex(r"(?:instead of|rather than) (?P<old>[^,]+), (?P<new>.+)"),
    regex(r"(?P<new>.+?)(?:,? instead of|,? rather than| over|, not) (?P<old>.+)"),
    regex(
        r"(?:against|not (?:to )?use|drop\w*|remov\w+|(?:.*no longer|stop) us\w+)"
        r" (?P<old>.+)(?P<new>)"
    ),
)
_PLACED = (
    regex(rf"{PLACES} (?P<about>.+?) (?:in|on|as|to|with|through|via) (?P<new>.+)"),
    regex(r"(?P<about>.+?) (?:will|should|must|now|are|is) (?:\w+ ){1,2}(?:in|on|to) (?P<new>.+)"),
    regex(r"(?P<about>deploy|host)\w* (?:on|to) (?P<new>.+)"),
)
_PURPOSE = regex(r" (?:for|as (?:the|our|an?)|to (?=store|hold|run|handle|manage)\w+) ")
_FOR = regex(r"for ([^,]{2,40}),", re.IGNORECASE)
_VERB = regex(r"\A(?:use[ds]?|using|keep|kept|picked|adopt|go with|switch\w* to|stay \w+) ")


@lru_cache(maxsize=4096)
def parts_of(text: str) -> Choice:
    lead = _LEAD.match(text)
    core, *reason = _REASON.split(
        text[lead.end() if lead else 0 :]
        .rstrip(".")
        .removesuffix(" instead")
        .replace(" from now on", ""),
        maxsplit=1,
    )
    core = re.sub(r"\A\w+(?:\(.*\))?!?: (?=[a-z])", "", core[:1].lower() + core[1:])
    pair = _first_match(_PAIRS, core)
    parts = pair.groupdict() if pair else {"new": core, "old": ""}
    chosen, *purpose = _PURPOSE.split(parts["new"], maxsplit=1)
    rejected, *other_purpose = _PURPOSE.split(parts["old"], maxsplit=1)
    subjects = [
        parts.get("about"),
        *purpose,
        *other_purpose,
        *_FOR.findall(lead[0] if lead else ""),
    ]
    if placed := _first_match(_PLACED, chosen):
        chosen, subjects = placed["new"], [placed["about"], *subjects]
    subject = next(filter(None, subjects), "")
    named = (_as_in(text, part) for part in (subject, _VERB.sub("", chosen), rejected))
    return Choice._make((text, *named, "".join(reason).rstrip(")")))


def is_on_the_same_subject(later: Choice, earlier: Choice) -> bool:
    if not (later.chosen and earlier.chosen):  # "not PayPal" and "Stripe" both hold
        return not topics(later.chosen).isdisjoint(topics(earlier.rejected))
    is_amount = [bool(_AMOUNT.search(each.chosen)) for each in (later, earlier)]
    if _BESIDES.search(later.text) or is_amount[0] != is_amount[1]:
        return False
    one, other = sorted((topics(later.subject), topics(earlier.subject)), key=len)
    return bool(one) and (one == other or (len(one) > 1 and share(other, one) >= 2 / 3))


def rejects(later: Choice, earlier: Choice, *, is_stated: bool) -> bool:
    """Whether the later one turns down just what the earlier one chose."""
    rejected, chosen = topics(later.rejected) - VAGUE, topics(earlier.chosen) - VAGUE
    if not rejected & chosen or agrees(later, earlier):
        return False
    unrelated = rejected - chosen - topics(earlier.subject)  # "the Redis mock" isn't Redis
    if len(unrelated) > (is_stated and chosen <= rejected):
        return False
    if not later.subject:
        return len(chosen) <= 4  # a long sentence may mention it in passing
    return not earlier.subject or not topics(later.subject).isdisjoint(topics(earlier.text))


def agrees(later: Choice, earlier: Choice) -> bool:
    one, other = sorted((topics(later.chosen), topics(earlier.chosen)), key=len)
    return bool(one) and one <= other if one or other else later.chosen == earlier.chosen


def _first_match(patterns: Iterable[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)


def _as_in(text: str, part: str) -> str:
    at = text.lower().find(part.lower())
    return text[at : at + len(part)] if at >= 0 else part
