"""The work that a reply leaves open."""

import re
from collections.abc import Iterator, Sequence

from memlog.projections.rules.prose import Line, capitalised, sentences

_LABEL = (
    r"(?:(?:suggested|recommended|possible|immediate|the|your|some) )?(?:next(?: steps?| up| actions?)?"
    r"|up next|what'?s (?:next|left|remaining)|what remains|to-?dos?|(?:still|left) to do"
    r"|still (?:open|needed|missing|pending)|not (?:yet )?(?:done|implemented)(?: yet)?"
    r"|follow[- ]?ups?(?: work| items| tasks)?|future work|action items|remaining|outstanding"
    r"|(?:remaining|outstanding|open|pending)(?: [\w-]+){0,2}? (?:work|items?|tasks?|steps?|issues?|to-?dos?))"
)
_LIST_OPENER = re.compile(
    rf"\W*(?:here(?:'s| is| are) )?{_LABEL}(?: (?:are|is|would be|for [\w ]{{1,30}}|\([^()]*\)))?\W*"
    r"|.{0,80}\b(?:you(?:'ll| will| still)|we still|i still) (?:still )?need to(?: do)?:",
    re.IGNORECASE,
)
_INLINE = re.compile(
    rf"\W{{0,3}}{_LABEL}(?::| [-–—]| (?:is|are|would be|will be)(?: to)?(?= \w)(?<!next is)) +(.+)"
    r"|(?:.{0,100}[,;] (?:but |and )?)?(?:you|we|i)(?:'ll| will)? still (?:need|have) to (.+)"
    r"|next,? (?:i'll|i will|we'll|we should|we need to|you should) (.+)",
    re.IGNORECASE,
)
_STILL_OPEN = re.compile(
    r"(?:.{0,200}[,;] but |.{0,200}; )?(?:only )?(.{3,120}?) (?:(?:is|are) (?:still (?:open|to do|to be done"
    r"|outstanding|pending|unfinished)|left to do|next)|remains? (?:open|to be done|to do))\.?",
    re.IGNORECASE,
)
_STILL_NEEDS = re.compile(
    r".{3,100} (?:still needs? (?:to be \w+|\w+ing|an? |tests?)"
    r"|(?:is|are)(?: not|n't) (?:yet )?(?:done|implemented|written|committed|pushed|tested) yet).{0,80}"
)
_NO_STEP = re.compile(
    r"\W*(?:none|nothing|n/a|no (?:further|more|other|next|action|remaining)|all done|would you"
    r"|do you|want me|shall i|should i|let me know|if you(?:'d)? (?:like|want)|i can|i could"
    r"|happy to|feel free|up to you|\d+\W*$)|\[[xX]\]|✅|✓|~~|[\"“]",
    re.IGNORECASE,
)
_SEQUENCE = re.compile(r"[,;] (?:and )?then |; | and then ")
_ENUMERATION = re.compile(r",? and |, ")


def next_steps(lines: Sequence[Line]) -> Iterator[str]:
    for step in _candidates(lines):
        step = step.removeprefix("[ ] ").strip()
        if len(step) > 2 and not step.endswith("?") and not _NO_STEP.match(step):
            yield capitalised(step.rstrip(".:;, "))


def _candidates(lines: Sequence[Line]) -> Iterator[str]:
    opener: Line | None = None
    indent: int | None = None  # of the list's own items, once it has begun
    for line in lines:
        if (
            opener
            and line.kind == "item"
            and (opener.kind != "item" or line.indent > opener.indent)
        ):
            indent = line.indent if indent is None else indent
            if line.indent <= indent:
                yield line.text
            continue
        if opener and line.kind == "text" and indent is not None and line.indent > indent:
            continue
        if opener and opener.kind == "heading" and line.kind == "text" and indent is None:
            if line.text.endswith("?"):
                opener = None  # what follows are choices on offer
            elif not line.text.endswith(":"):
                yield from sentences(line.text)[:1]
                opener = None
            continue
        opener, indent = None, None
        last = sentences(line.text)[-1:] or [""]
        is_label = line.kind == "heading" or last[0].endswith(":") or last[0] == line.text
        if is_label and _LIST_OPENER.fullmatch(last[0][:200]):
            opener = line
        elif line.kind != "heading" or ":" in line.text:
            for sentence in sentences(line.text):
                yield from _stated(sentence[:400])


def _stated(sentence: str) -> list[str]:
    if sentence.endswith(("?", ":")) or _NO_STEP.match(sentence):
        return []
    if found := _INLINE.fullmatch(sentence):
        return _SEQUENCE.split(found[found.lastindex or 0])
    if found := _STILL_OPEN.fullmatch(sentence):
        is_vague = re.match(
            r"(?i)(?:it|they|that|this|these|both|no)\b|.*\b(?:PR|file|port|connection)\b", found[1]
        )
        return [] if is_vague else _ENUMERATION.split(found[1])
    return [sentence] if _STILL_NEEDS.fullmatch(sentence) else []
