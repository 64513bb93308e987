"""Decisions: which sentences state one, its parts, and when a later one replaces it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line, leans_back, sentences, without_filler
from memlog.projections.rules.reading import Choice
from memlog.projections.rules.wording import as_sentence
from memlog.projections.rules.words import length, share, stemmed, topics

_LONGEST = 320
_OPENING = r"(?:(?:so|ok|okay|then|also|and|actually|in the end|for now|for [\w` -]{2,40}),? )*"
_SETTLES = (
    r"(?:(?:we|i)(?:'?ve| have)? )?(?:decided(?: on| to| that)?|chose(?: to)?|opted (?:for|to)"
    r"|settled on|went with)|we(?:'ve| have)? agreed(?: on| to| that)?"
    r"|(?:(?:we|i)(?:'ll| will|'re|'m| are| am) |let'?s )?(?:go|going|stick|sticking) with"
    r"|(?:key |design |final )*decision(?: made)?:"
)
_CHOOSING_VERBS = r"(?:use|keep|store|switch|stay|standardi[sz]e on|host|not use)"
_PLACES = r"(?:keep|kept|stor|put|host|run|sav|hold|mov|switch|migrat|cach|serv|send|deploy)\w*"
_LEAD = regex(
    rf"{_OPENING}(?:{_SETTLES}|we(?:'ll| will|'re going to|'re| are)|let'?s|i(?:'ve| have)?"
    r"|we(?:'ve| have)?"
    r") +(?:deliberately |intentionally |just )?",
    re.IGNORECASE,
)
_STATES_ONE = regex(
    rf"{_OPENING}(?:(?:{_SETTLES}) "
    rf"|(?:we(?:'ll| will|'re going to)|let'?s) (?:just )?{_CHOOSING_VERBS} "
    r"|(?:(?:we|i)(?:'ve| have|'re)? )?switch(?:ed|ing) [^`]{0,40}from [^`]+ to "
    rf"|we(?:'ll| will|'re| are) {_PLACES} (?:.+ )?(?:in|on|to|as) (?-i:[A-Z`])"
    r"|.{3,40} will (?:be (?:stored|kept|hosted)|live) (?:in|on) "
    r"|(?:(?:we|i)(?:'ve| have)? )?dropped .+ in favou?r of "
    r"|(?:i|we) (?:used|kept|picked|left) .{3,100} (?:instead of|rather than) "
    r"|(?:[\w ]{3,30}: )?used .{3,100} (?:instead of|rather than) .+ (?:because|since) "
    r"|(?:i|we) (?:deliberately|intentionally) )",
    re.IGNORECASE,
)
_ORDERS_ONE = regex(
    rf"{_OPENING}(?:(?:use|keep|store) .{{2,80}} (?:instead of|rather than) "
    r"|switch .{0,40}from .+ to |.{3,40} (?:should|must|will) .{3,80}(?:, not| instead of) \S)",
    re.IGNORECASE,
)
_NAMES_ONE = regex(r"(?:use|keep|store|adopt|switch) .+ (?:for|in|as|to|instead of) ", re.I)
_OVERTURNS = regex(
    r"(?:\w+(?:\(.*\))?!?: |(?:i|we)(?:'ve| have)? )?(?:replaced? .+ with |(?:removed?"
    r"|drop(?:ped)?)"
    r" .{3,40}$|(?:switch(?:ed)?|migrated?|moved?|changed?) .*from .+ to )"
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
_REASONS = regex(
    r".{12} (?:instead of|rather than) .+ (?:because|since|to avoid|so that) "
    r"|.{3} (?:is|are|was|were) (?:deliberately|intentionally) .{30}"
)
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
_ONLY_REMARKS = regex(r"\Aopen\b|\b(?:unchanged|already|still works|compatible)\b", re.IGNORECASE)
_BESIDES = regex(r"\b(?:too|also|as well|alongside|in addition)\b", re.IGNORECASE)
_AMOUNT = regex(r"\b(?:\d+ ?[a-z%]|(?:second|minute|hour|day|week|month)s?\b)")
_WEIGHS = regex(r"\A[^:`]{3,40}: | [-–—] |\b(?:instead of|rather than|because|since|not|so)\b")
# Words that point at a choice without naming it, or that concern only the course of the session.
_EMPTY = stemmed(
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
        r"(?:against|not (?:to )?use|drop\w*|remov\w+|(?:.*no longer"
        r"|stop) us\w+) (?P<old>.+)(?P<new>)"
    ),
)
_PLACED = (
    regex(rf"{_PLACES} (?P<about>.+?) (?:in|on|as|to|with|through|via) (?P<new>.+)"),
    regex(r"(?P<about>.+?) (?:will|should|must|now|are|is) (?:\w+ ){1,2}(?:in|on|to) (?P<new>.+)"),
    regex(r"(?P<about>deploy|host)\w* (?:on|to) (?P<new>.+)"),
)
_PURPOSE = regex(r" (?:for|as (?:the|our|an?)|to (?=store|hold|run|handle|manage)\w+) ")
_FOR = regex(r"for ([^,]{2,40}),", re.IGNORECASE)
_VERB = regex(r"\A(?:use[ds]?|using|keep|kept|picked|adopt|go with|switch\w* to|stay \w+) ")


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
        if _REASONS.search(sentence) and _is_settled(sentence) and not leans_back(sentence):
            yield from _fitting([sentence])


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
    cores = {key: topics(name.partition(" (")[0]) - _EMPTY for key, name in names.items()}
    followed = [key for key, core in cores.items() if core and core <= topics(report)]
    key = found[1].upper() if found else followed[0] if len(followed) == 1 else ""
    if len(names) < 2 or not (chosen := names.pop(key, "")):
        return None
    rejected = "; ".join(names.values())
    return Choice(f"{as_sentence(chosen)} Chosen over: {rejected}.", "", chosen, rejected)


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
    rejected, chosen = topics(later.rejected) - _EMPTY, topics(earlier.chosen) - _EMPTY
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
    return bool(topics(f"{chosen} {rejected}") - _EMPTY)


def _fitting(said: list[str]) -> list[str]:
    """An item with its explanation, or else its first sentence, or else nothing."""
    texts = (as_sentence(" ".join(said[:count])) for count in (2, 1))
    return [text for text in texts if len(text) <= _LONGEST][:1]


def _as_in(text: str, part: str) -> str:
    at = text.lower().find(part.lower())
    return text[at : at + len(part)] if at >= 0 else part
