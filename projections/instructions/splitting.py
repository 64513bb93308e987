"""A sentence as clauses."""

import re
from collections.abc import Iterator

from memlog.projections.instructions import english
from memlog.projections.instructions.languages import HAN, KANA, THAI, fold, words
from memlog.projections.instructions.terms import names_practice, terms_of
from memlog.projections.rules.patterns import regex

_LONGEST = 600  # characters of a sentence
_LITERAL = regex(r"[/\"]|\s'")
_PAUSE = (
    r",\s+|\s+[-–—]+\s+|\s+\(|[，、]\s*"
    rf"|(?<=[{HAN}{KANA}{THAI}])\s+(?=[{HAN}{KANA}{THAI}])"
    rf"|(?<=[{HAN}a-z])(?=然[后後]|(?<!合)并(?![发行]))"  # Chinese "then" and "and"
)
_GAP = regex(rf"(?P<pause>{_PAUSE})|\s+")


def clauses_of(sentence: str, language: str) -> Iterator[str]:
    """Split at commas and at words such as "and"; in English, only where a clause opens."""
    if len(sentence) > _LONGEST:
        return
    start = 0
    for gap in _gaps(sentence, words(language, "joiners")):
        before, after = fold(sentence[start : gap.start()]), fold(sentence[gap.end() :])
        if language == "en":
            is_break = english.opens_clause(after) and not english.is_preamble(before)
            is_break &= bool(gap["pause"]) or not english.forbids_what_follows(before)
        else:
            is_break = bool(terms_of(before, language)) and not _leads(before, language)
        if is_break:
            yield _trimmed(sentence[start : gap.start()], language)
            start = gap.end()
    yield _trimmed(sentence[start:], language)


def manner_in(clause: str, language: str) -> str:
    """A last phrase that says how the rest is to be done: "… in a feature branch"."""
    if not names_practice(clause, language):
        return ""
    for gap in reversed(list(_gaps(clause, words(language, "manner")))):
        tail = clause[gap.end() :]
        if names_practice(tail, language):
            is_generic = language != "en" or _is_kind_of_practice(tail)
            is_manner = words(language, "manner").match(fold(tail)) or 2 <= len(tail.split()) <= 3
            is_fit = is_manner and is_generic and not _LITERAL.search(tail)
            return _trimmed(tail, language) if is_fit else ""
    return ""


def _is_kind_of_practice(phrase: str) -> bool:
    """Such as "in a new branch", and unlike "in the new branch" or "in test mode"."""
    noun = phrase.partition(",")[0].split()[-1]
    is_place = phrase.startswith(("in ", "on ")) and not names_practice(noun, "en")
    return english.is_generic(fold(phrase)) and not is_place


def _gaps(text: str, openers: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """Commas and dashes, and the spaces before these words."""
    for gap in _GAP.finditer(text):
        if gap["pause"] is not None or openers.match(fold(text[gap.end() : gap.end() + 20])):
            yield gap


def _leads(folded: str, language: str) -> bool:
    """It is a condition or a time, which the next clause can't do without."""
    leading = words(language, "leading", "before")
    found = leading.search(folded) if language in ("ja", "zh", "ko") else leading.match(folded)
    return bool(found) and not re.search("[,，、]", folded)


def _trimmed(clause: str, language: str) -> str:
    text = " ".join(clause.split()).strip(" .,;!。，、；！")
    text = text if "(" in text else text.rstrip(").")
    while joiner := words(language, "joiners").match(fold(text)):
        text = text[joiner.end() :].lstrip(" ,")
    return text
