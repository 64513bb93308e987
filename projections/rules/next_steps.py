"""The work that a reply leaves open."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line, leans_back, sentences
from memlog.projections.rules.wording import capitalised
from memlog.projections.rules.words import ORDERS, is_order, length, topics

_LABEL = (
    r"(?:(?:recommended|immediate|the|your|some|summary of) )?"
    r"(?:next(?: steps?| up| actions?)?|up next|what'?s (?:next|left|remaining)|what remains"
    r"|to-?dos?|(?:still|left) to do|still (?:open|needed|missing|pending)"
    r"|not (?:yet )?(?:done|implemented)(?: yet)?|follow[- ]?ups?(?: work| items| tasks| needed)?"
    r"|action (?:items|required|needed)|remaining|outstanding"
    r"|(?:remaining|outstanding|open|pending)(?: [\w-]+){0,2}? "
    r"(?:work|items?|tasks?|steps?|issues?|to-?dos?|gaps?))"
)
_LIST_OPENER = regex(
    rf"\W*(?:here(?:'s| is| are) )?{_LABEL}"
    r"(?: (?:are|is|would be|for [\w ]{1,30}|\([^()]*\)))?\W*"
    r"|.{0,80}\b(?:you(?:'ll| will)?|we|i) still (?:need|have) to(?: do)?:"
    r"|(?:\w+ ){1,2}(?:things?|items?|steps?|tasks?) (?:left|remains?|remaining|still open):"
    r"|.{0,60}\b(?:as|for) (?:a )?follow[- ]?ups?:?",
    re.IGNORECASE,
)
_INLINE = regex(
    rf"\W{{0,3}}{_LABEL}(?::| [-–—]) +(.+)"
    r"|(?:the next step|what remains|what's left|all that remains) (?:is|will be) "
    r"(?:to |(?=\w+ing ))(.+)"
    r"|(?:don't forget|remember) to (.+)"
    r"|you(?:'ll| will) (?:also )?(?:need|have) to ((?:add|set|update|run|apply|deploy|commit|bump"
    r"|configure|create|migrate|rotate|enable|install|re\w+) .+)"
    r"|(?:.{0,200}(?:[,;:]| [-–—]) )?(.{12,160} (?:is|would be|are) (?:left as )?a follow[- ]?up)\."
    r"|(?:we'll|we will|we can|let's|i'll) (?!do (?:it|that|this))(.{8,120}) "
    r"(?:later|tomorrow|(?:in )?(?:another|a separate|a later|the next) (?:pr|session))\."
    r"|(?:.{0,100}[,;] (?:but |and )?)?(?:you|we|i)(?:'ll| will)? still (?:need|have) to (.+)"
    r"|next,? (?:i'll|i will|we'll|we should|we need to|you should) (.+)",
    re.IGNORECASE,
)
_STILL_OPEN = regex(
    r"(?:.{0,200}[,;] but |.{0,200}; )?(?:only )?(.{3,120}?) "
    r"(?:(?:is|are) (?:still (?:open|to do|to be done|outstanding|pending|unfinished)|left to do"
    r"|pending|next)|remains? (?:open|to be done|to do))\.?",
    re.IGNORECASE,
)
# What is "still open" without being work to do, or without being named.
_NO_WORK = regex(
    r"(?:it|they|that|this|these|both|no)\b|.*\b(?:PR|file|port|connection|socket|tab|window)s?\b",
    re.IGNORECASE,
)
_STILL_NEEDS = regex(
    r".{3,100} (?:still (?:needs?|has|have) to be \w+|still needs? (?:\w+ing|an? |tests?)"
    r"|(?:is|are)(?: not|n't) "
    r"(?:yet (?:done|implemented|written|wired|handled)|(?:done|implemented|written|wired(?: up)?"
    r"|handled) yet)|(?:is|are) (?:left for|deferred to) (?:later|a follow)).{0,120}"
    r"|I (?:didn't|did not|haven't) (?:get|got|gotten) (?:round |around )?to .{3,120}"
    r"|I (?:haven't|have not) (?:yet \w+ed|\w+ed .{3,100} yet).{0,120}"
)
_NO_STEP = regex(
    r"\W*(?:none|nothing|n/a|no (?:further|more|other|next|action|remaining)|all done|would you"
    r"|do you|want me|shall i|should i|let me know|if you(?:'d)? (?:like|want)|i can|i could"
    r"|happy to|feel free|up to you|\d+\W*$)|\[[xX]\]|✅|✓|~~|[\"“]",
    re.IGNORECASE,
)
_OPTIONAL = regex(
    r"\b(?:optional(?:ly)?|consider|might|may want|could|if (?:you|needed|desired|we)|when you"
    r"|once you|whenever|i can|nice to have|would (?!be a follow)|up to you|already)\b|✅"
)
# People try things out, commit and merge where no hook sees it, so such a step would never close.
_UNSEEN = regex(
    r"\W*(?:manual(?:ly)?|(?:smoke[- ])?test(?:ing)?\b|verify|check|confirm|try|open|visit|navigate"
    r"|click|refresh|reload|restart|review|monitor|watch|wait|look|see|start (?:the|your)|spin up"
    r"|run `?\w+ (?:run )?(?:dev|start)|commit|push|merge|pr\b|create (?:a|the) (?:pr|pull)|/\w"
    r"|(?:reply|type|press|enter|select|choose|pick|say|tell|answer)\b|\w+` to )"
    r"|.* `?/[\w:-]+`? to ",
    re.IGNORECASE,
)
_CODE = regex(r"`[^`]*`")
_LONGEST = 300
_LEAD_UP = regex(r"\A(?:.*[,;] but |note: )", re.IGNORECASE)
_SEQUENCE = regex(r"[,;] (?:and )?then |; | and then ")
_ENUMERATION = regex(r"(?:,? and |, )(?![^()]*\))")
_NUMBER = regex(r"\A(?:\[ \] |#\d+ )")


def next_steps(lines: Sequence[Line]) -> Iterator[str]:
    for candidate in _candidates(lines):
        said = sentences(_NUMBER.sub("", candidate))
        if not said or "?" in candidate or _OPTIONAL.search(candidate.lower()):
            continue
        step = said[0].rstrip(".:;, ")
        is_none = _NO_STEP.match(step) or _UNSEEN.match(step) or leans_back(step)
        if 2 < len(step) <= _LONGEST and _names_work(step) and not is_none:
            yield capitalised(step)


def _names_work(step: str) -> bool:
    """A row of identifiers means something only under the sentence that introduced it."""
    prose = _CODE.sub("", step)
    has_verb = not ORDERS.isdisjoint(re.findall(r"\w+", prose.lower()))
    return bool(topics(step)) and (prose == step or has_verb or len(topics(prose)) > 2)


def _candidates(lines: Sequence[Line]) -> Iterator[str]:
    opener: Line | None = None
    indent: int | None = None  # of the list's own items, once it has begun
    for line, following in zip_longest(lines, lines[1:]):
        if opener and _is_under(line, opener):
            indent = line.indent if indent is None else indent
            if line.indent <= indent and not _is_a_heading(line, following):
                yield line.text
            continue
        if opener and line.kind == "text" and indent is not None and line.indent > indent:
            continue
        if opener and opener.kind == "heading" and line.kind == "text" and indent is None:
            if line.text.endswith("?") or _NO_STEP.match(line.text):
                opener = None  # what follows are choices on offer
            elif not line.text.endswith(":"):
                yield from sentences(line.text)[:1]
                opener = None
            continue
        opener, indent = None, None
        last = "".join(sentences(line.text)[-1:])
        is_label = line.kind == "heading" or last.endswith(":") or last == line.text
        if is_label and _LIST_OPENER.fullmatch(last[:200]):
            opener = line
        elif line.kind != "heading" or ": " in line.text:
            for sentence in sentences(line.text):
                steps = _stated(sentence) if len(sentence) < 400 else ()
                if steps and not _OPTIONAL.search(sentence.lower()):
                    # A heading such as "Open issue: the cache" only names its section.
                    yield from filter(is_order, steps) if line.kind == "heading" else steps


def _is_under(line: Line, opener: Line) -> bool:
    return line.kind == "item" and (opener.kind != "item" or line.indent > opener.indent)


def _is_a_heading(item: Line, following: Line | None) -> bool:
    """An item that only names the group of those under it, or of whatever else it leads in."""
    leads_in = item.text.endswith(":") or bool(following and _is_under(following, item))
    return leads_in and not is_order(item.text) and length(item.text) < 6


def _stated(sentence: str) -> list[str]:
    if sentence.endswith(("?", ":")) or _NO_STEP.match(sentence):
        return []
    if found := _INLINE.fullmatch(sentence):
        return _SEQUENCE.split(found[found.lastindex or 0])
    if found := _STILL_OPEN.fullmatch(sentence):
        return [] if _NO_WORK.match(found[1]) else _ENUMERATION.split(found[1])
    clause = _LEAD_UP.sub("", sentence)
    return [clause] if _STILL_NEEDS.fullmatch(clause) and not leans_back(clause) else []
