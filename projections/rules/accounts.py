"""What a reply says was done or found, in whole sentences of its own."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line, leans_back, outline_of, sentences, without_filler
from memlog.projections.rules.wording import as_sentence, whole
from memlog.projections.rules.words import length, stemmed, topics

ACCOUNT_LENGTH = 280
_ENOUGH = 90  # characters of an opening, after which the details add more noise than news

# A sentence of these words alone could end any turn.
_ROUTINE = stemmed(
    "all done finished complete ready clean cleanly green pass succeed success successfully fail"
    " build compile test suite lint linter vet type typecheck check verify verified verification"
    " automated manual change changes fix fixes edit update applied implemented implementation made"
    " summary result results findings key research analysis phase plan step everything error errors"
    " warning zero commit committed push pushed merge merged pr file files modified created line"
    " two three four five six seven eight full picture report overview answer short final status"
    " found current state existing related correct confirmed context understanding problem code"
)
_CHORES = stemmed(
    "run test suite lint linter build type check verify commit push change final full"
    " automated verification typecheck"
)
_ON_CHECKS = regex(
    r".{0,60}\b(?:tests?|builds?|lint\w*|typecheck|checks?|vet|verification|suites?)\b.{0,50}"
    r"\b(?:pass|succe|clean|green)|.*\b(?:pre-?existing|diagnostics?|language server|unstaged)\b"
)
_ON_IMPORTS = regex(r".{0,60}(?:` | to .*)imports?\W*$|added imports? (?:for|of) ", re.IGNORECASE)
_REPORTS = regex(
    r"(?:\A|[:—–] |\bI(?:'ve| have)? (?:\w+ly |also )?|\b(?:been|is|are|was|were) )(?:add|fix|remov"
    r"|delet|creat|updat|chang|renam|mov|replac|implement|refactor|extract|migrat|switch|rework"
    r"|reduc|increas|convert|wir|enabl|disabl|simplifi|consolidat|appli|bump|upgrad|restor)ed\b"
    r"|\bnow \w|\bno longer\b|\b(?:re)?(?:wrote|written)\b|\Athe fix (?!is in)|\Anew\b| → ",
    re.IGNORECASE,
)
_SAYS_COMPLETE = regex(r"\b(?:completed?|implemented|finished|applied|fixed|done)\b", re.I)
_ANNOUNCES = regex(
    r"(?:(?:and|so|but|now|first|next|then),? )*+(?:let me|let's|i'll|i will|i'm going to|i plan to"
    r"|i need to|i should|i can|i could|i want to|we'll need|now i\b|please|feel free|tell me"
    r"|want me|you can|you should|you'll|try|if you|when you|once you|ready (?:to|for|when)|waiting"
    r"|say the word|happy to|to (?:test|verify|try|use)\b|reply with|run `|navigate|click|go to"
    r"|refresh\b"
    r"|here(?:'s| is| are)\b|below\b|this is what|(?:my )?apologi|sorry|summary of"
    r"|i(?:'ve| have)? (?:now )?(?:read|reviewed|got|gathered|looked|see|understand)\b"
    r"|i (?:now )?have (?:a|all|enough|the|everything|what)\b"
    r"|based on (?:my|the|your)\b[^,]*(?:$|, here)|before (?:i|we)\b)"
    r"|now (?:update|add|fix|run|check|create|remove|for|\w+ing)\b|\(|.{0,100}, let me ",
    re.IGNORECASE,
)
_GOES_ON = regex(r"let me (?!know)|now (?:i'll|let)|let's (?:check|see|look|run|start|try|fix)")
_BREAKDOWN = regex(
    r"API Error|You(?:'ve| have) (?:hit|reached) your|Prompt is too long|No response requested"
    r"|Claude (?:AI )?usage limit|Invalid API key|Request timed out"
)
# The end of a lead-in that means nothing without what follows it.
_DANGLES = regex(
    r"(?:\b(?:with|is|are|was|were|be|like|this|these|following|follows|to|as|by|has|have|from|now"
    r"|includes?|shows?|says?|here|below|it|that|in|of|for|because|example|so|and|\w{3,}ing)|, \w+"
    r"|\b(?:that|which)(?: \w+s)?|\bboth \w+"
    r"|\b(?:two|three|four|five|six|several|few|\d+) (?:\w+ ){0,2}\w+s)\Z",
    re.IGNORECASE,
)
_ONLY_A_CLAUSE = regex(r"(?:now,? )?(?:when|if|after|for|with) [^,]*", re.IGNORECASE)
_ASIDE = regex(
    r"\W*(?:next|remaining|to-?do|open questions?|questions?|manual|automated|verification|test"
    r" plan|testing|test results|how to|usage|to (?:test|verify)|before|options?\b|option \w"
    r"|notes?\b|tip\b|caveat|(?:\w+ )?(?:deviation|adaptation)s?\b|(?:\w+ ){0,2}decisions)",
    re.IGNORECASE,
)
_LISTS_AN_ASIDE = regex(
    r"\b(?:verif\w+|manual\w*|test(?:ing)? (?:to|steps)|options|left|next|remain\w*|my plan)\b"
    r"(?<!verified)",
    re.IGNORECASE,
)
_PREPARES = regex(r"(?:run|verify|test|check|read|review|explore|examine|present)\b", re.I)
_NUMBERING = regex(r"\A(?:[^\W\d]+ ~?\d{1,4}[a-z]?(?::|\.| [-–—])|\d{1,2}[.)]|[✅✓✔]+) +")
_CODE = regex(r"`[^`]*`|https?://\S+|\S+#\d+")
_A_RUN = regex(r"[^`].*|`(?:[\da-f]{7,40}|[a-z]+ [^`(=]+)`")  # a link, a hash or a command
_FILE = regex(r"`?([\w./@()\[\]-]+\.[A-Za-z]\w{0,9})(?::[\w,-]+)?`?")
_LINE_NUMBERS = regex(r" \((?:lines?|L) ?~?[\d, –-]+\)")
_LONG_PATH = regex(r"`(?:[^\s`/]+/){3,}(?=[^\s`/]+/[^\s`/]+\.\w+[:`])")
_LABEL = regex(r"(.{8,70}?)(?: \([^()]*\))?(?: [-–—] |: )")


class _Passage(NamedTuple):
    """The statements of a paragraph or an item."""

    heading: str
    is_item: bool
    said: list[str]


def accounts(lines: Sequence[Line]) -> tuple[str, str]:
    """What it says first, and what it says first about changes, if that is something else.

    An agent that has just run a command often opens with a remark on that, and then reports.
    """
    passages = list(_passages(lines))
    reporting = list(dropwhile(lambda each: not any(map(reports_a_change, each.said)), passages))
    if reporting and reporting[0].is_item:  # the list is the report, from its first item
        start = len(passages) - len(reporting)
        reporting = list(dropwhile(lambda each: not each.is_item, passages[:start])) + reporting
    elif reporting:
        said = reporting[0].said
        start = next(n for n, each in enumerate(said) if reports_a_change(each))
        reporting[0] = reporting[0]._replace(said=said[0 if leans_back(said[start]) else start :])
    first, report = _account(passages), _account(reporting, in_outline=True)
    return first, "" if report == first else report


def reports_a_change(sentence: str) -> bool:
    return bool(_REPORTS.search(sentence))


def gist(markdown: str) -> str:
    return _account(list(_passages(list(outline_of(markdown)))))


def verdict(lines: Sequence[Line]) -> str:
    """An opening such as "All six phases are implemented.", which says how it ended and no more."""
    texts = (line.text[:300] for line in lines[:3] if line.kind != "item")
    said = (without_filler(each).rstrip(":") for text in texts for each in sentences(text))
    brief = (each for each in said if 1 < length(each) < 12 and not _ANNOUNCES.match(each))
    found = (each for each in brief if len(lines) == 1 or _SAYS_COMPLETE.search(each))
    return next((as_sentence(each) for each in found if not each.endswith(("?", "？"))), "")


def is_in_passing(lines: Sequence[Line]) -> bool:
    """Whether this is a remark on the way to the next call, or a client's error, and no answer."""
    said = [each for line in lines[:8] for each in sentences(line.text[:2000])]
    if not said or _BREAKDOWN.match(said[0]):
        return bool(said) or not lines
    last = said[-1].lower()
    goes_on = bool(_GOES_ON.match(last))
    return len(lines) < 5 and bool(lines[-1].text) and (goes_on or last.endswith((":", "：")))


def is_statement(sentence: str) -> bool:
    """Whether it tells something, and something particular."""
    if sentence.endswith(("?", "？", ":", "：")) or length(sentence) < 2:
        return False
    if _ANNOUNCES.match(sentence) or _BREAKDOWN.match(sentence):
        return False
    if _ON_IMPORTS.match(sentence):
        return False
    is_on_checks = _ON_CHECKS.match(sentence.lower()) and " fail" not in sentence
    if is_on_checks and not _REPORTS.match(sentence):
        return False
    code = _CODE.findall(sentence)
    prose = _CODE.sub("", sentence) if code else sentence
    if not all(map(_A_RUN.fullmatch, code)):
        return bool(prose.strip(" .-–—:,"))
    return any(not word.isdigit() for word in topics(prose) - _ROUTINE)


def unnumbered(text: str) -> str:
    """Without "Phase 2:" or the like."""
    return _NUMBERING.sub("", text)


def is_a_chore(step: str) -> bool:
    """Whether it could end any work, as "Run the tests" could."""
    return bool(words := topics(unnumbered(step))) and words <= _CHORES


def is_routine(todo: str) -> bool:
    """Whether a to-do only prepares or checks the work."""
    return bool(_PREPARES.match(todo)) or topics(todo) <= _ROUTINE


def _account(passages: list[_Passage], *, in_outline: bool = False) -> str:
    """The opening, and where that says little, the points after it."""
    opening = passages[0].said if passages and not passages[0].is_item else []
    points = _points(passages if opening and passages[0].heading else passages[bool(opening) :])
    outline = _outline(points) if in_outline else ""
    if outline and passages[0].heading:
        return outline
    told, rest = whole(opening, ACCOUNT_LENGTH), passages[bool(opening) :]
    if len(told) >= _ENOUGH or not rest:
        return told
    if not (rest[0].is_item or rest[0].heading):
        return whole([*opening, *rest[0].said], ACCOUNT_LENGTH)
    details = [text for _, text in _points(rest) if len(text) <= ACCOUNT_LENGTH]
    return whole([*opening, *([outline] if outline else details)], ACCOUNT_LENGTH)


def _points(passages: list[_Passage]) -> list[tuple[str, str]]:
    """The name and the first statement of each section if there are several, else of each item."""
    is_sectioned = len({passage.heading for passage in passages}) > 1
    points, last = [], None
    for heading, _, (first, *_) in passages:
        if (heading != last or not is_sectioned) and not leans_back(first):
            file = _FILE.search(heading) if heading != last else None
            name = file[1].rpartition("/")[2] if file else ""
            label = _LABEL.match(first)
            points.append(
                (
                    unnumbered(heading) if is_sectioned and heading else label[1] if label else "",
                    f"`{name}`: {first}" if name and name not in first else first,
                )
            )
        last = heading
    return points


def _outline(points: list[tuple[str, str]]) -> str:
    """Where there is no room for each point, their names give a fairer idea than the first two."""
    names = [re.sub(r" \([^()]*\)", "", name).rstrip(":.") for name, _ in points]
    prose = [_FILE.sub("", name) for name in names]
    if len(names) < 3 or sum(len(text) for _, text in points) <= ACCOUNT_LENGTH:
        return ""
    particular = sum(length(name) > 2 and len(topics(name) - _ROUTINE) > 1 for name in prose)
    if particular < 0.7 * len(names):
        return ""
    telling = [name for name, text in zip(names, prose, strict=True) if topics(text) - _ROUTINE]
    return as_sentence(whole((f"{name};" for name in telling), ACCOUNT_LENGTH - _ENOUGH))


def _passages(lines: Sequence[Line]) -> Iterator[_Passage]:
    heading, is_aside, lists_aside = "", False, False
    for index, line in enumerate(lines):
        text = line.text[:2000]
        if line.kind == "heading" or (line.kind == "text" and _FILE.fullmatch(text.rstrip(":"))):
            heading, is_aside, lists_aside = text, bool(_ASIDE.match(text)), False
            is_aside |= text.endswith(":") and bool(_LISTS_AN_ASIDE.search(text))
            continue
        if line.kind == "text" and text:
            label = sentences(text)[-1]
            lists_aside = label.endswith("?") or (label.endswith(":") and _opens_aside(label))
        elif line.kind != "item" or lists_aside or line.indent or text.startswith("["):
            continue
        label, colon, _ = text[:30].partition(": ")
        if is_aside or (colon and _ASIDE.match(label)):
            continue
        completed = text if lists_aside else _with_its_list(lines, index)
        lists_aside |= line.kind == "text" and completed != text
        if said := list(_statements(completed)):
            yield _Passage(heading, line.kind == "item", said)


def _opens_aside(label: str) -> bool:
    announces = _ANNOUNCES.match(label) and not label.lower().startswith(("here", "summary"))
    return bool(announces or _ASIDE.match(label) or _LISTS_AN_ASIDE.search(label))


def _with_its_list(lines: Sequence[Line], index: int) -> str:
    """A lead-in that says nothing alone, with as many of its items as fit."""
    line = lines[index]
    text = line.text[:2000]
    lead_in = sentences(text)[-1] if text.endswith(":") else ""
    if not lead_in or _says_enough(lead_in[:-1]) or _ANNOUNCES.match(lead_in):
        return text
    depth = line.indent + (line.kind == "item")
    under = takewhile(lambda each: each.kind == "item" and each.indent >= depth, lines[index + 1 :])
    items = [f"{sentences(each.text[:2000])[0].rstrip('.:')};" for each in under if each.text]
    is_brief = all(len(item) < 80 for item in items)
    if line.kind == "text" and not (is_brief or is_statement(lead_in[:-1])):
        return text
    return f"{text} {whole(items, ACCOUNT_LENGTH - len(lead_in))}".rstrip()


def _says_enough(lead_in: str) -> bool:
    endings = (" ".join(lead_in.split()[-count:]) for count in (1, 2))
    if _ONLY_A_CLAUSE.fullmatch(lead_in) or any(map(_DANGLES.fullmatch, endings)):
        return False
    words = length(lead_in)
    return words > 12 or (words > 4 and not _DANGLES.search(lead_in))


def _statements(text: str) -> Iterator[str]:
    follows_on = True
    for index, sentence in enumerate(sentences(unnumbered(text))):
        sentence = _LONG_PATH.sub("`…/", _LINE_NUMBERS.sub("", without_filler(sentence)))
        if sentence.endswith((":", "：")) and _says_enough(sentence[:-1]):
            sentence = sentence[:-1]
        if is_statement(sentence) and (follows_on or not leans_back(sentence)):
            yield as_sentence(sentence)
            follows_on = True
        elif index or length(sentence) > 4:
            follows_on = False
