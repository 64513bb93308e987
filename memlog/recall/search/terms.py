"""What a typed query looks for. There is no syntax but the double quote, so none can be wrong."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memlog import languages
from memlog.recall.search import periods
from memlog.recall.search.periods import Period
from memlog.text import distinct
from memlog.words import STOP_WORDS, UNSPACED, tokens, whole_names

Term = tuple[str, ...]  # one token, or several that must follow each other

_MAX_CHARACTERS = 4000
_MAX_TERMS = 64  # a pasted stack trace is known by its start
_QUOTED = re.compile(r'(?<![A-Za-z0-9=(\[{])["“]([^"“”\s](?:[^"“”]*[^"“”\s])?)["”]')
_PIECE = re.compile(f"([{UNSPACED}]+)|([^\\s{UNSPACED}]+)")
_GRAMMAR = re.compile("[\u3041-\u309f]+")  # hiragana, which amid other script spells endings
_CONTRACTION = re.compile(r"(?:(?<=\w)n['’]t|(?:^|(?<=\w))['’](?:s|d|m|ll|re|ve))\b")
# How people ask about their own past, which says nothing of the subject: "did we ever discuss".
_ASKING = re.compile(
    r"\b(i|we|you)(?:['’]ve)?(?: (?:ever|already|previously|been|get))*"
    r"(?: (?:discuss|talk|mention|say|said|do|done|work|decided?|try|tried)(?:ed|ing)?)?"
    r"(?: anything| something)?\b|\b(what) (?:happened|changed)\b",
    re.IGNORECASE,
)


class Terms(NamedTuple):
    subject: str  # the query without its dates and its way of asking
    words: Sequence[Term]  # a record matches if it has any of them
    pairs: Sequence[
        Term
    ]  # neighbours, as in `a::b`, `snake_case` or `dead code`, which count extra
    phrases: Sequence[Term]  # quoted, so a record must have each
    only_phrases: bool  # nothing stands outside the quotes
    periods: list[Period]
    only_periods: bool  # it asks about a time, and about no subject
    typed: dict[Term, str]  # each word before it lost its ending


def parse(text: str, most: int = _MAX_TERMS) -> Terms:
    text = text[:_MAX_CHARACTERS]
    unquoted = _QUOTED.sub(" ", text)
    named = periods.named_in(unquoted)
    subject = _ASKING.sub(r"\1\2", text) if unquoted == text else text
    for period in named:
        subject = subject.replace(period.words, " ")
    words, runs = _words_and_runs(subject)
    only_periods = bool(named and not words)
    dates = [tuple(tokens(period.words)) for period in named]
    if not words:
        subject, words = text, dates or [(token,) for token in tokens(text)]
    spellings = re.findall(r"[^\W_]+", subject.lower())
    return Terms(
        subject=subject,
        words=distinct(words)[:most],
        pairs=distinct((*dates, *(pair for run in runs for pair in pairwise(run)))),
        phrases=distinct(tuple(tokens(quoted)) for quoted in _QUOTED.findall(text))[:most],
        only_phrases=not tokens(unquoted),
        periods=named,
        only_periods=only_periods,
        typed={tuple(tokens(word)): word for word in spellings},
    )


def words_in(text: str) -> frozenset[Term]:
    """As a query's words would be."""
    return frozenset(_words_and_runs(text)[0])


def _words_and_runs(text: str) -> tuple[list[Term], list[list[str]]]:
    """The words that aren't stop words, and the runs of tokens that no stop word parts."""
    words: list[Term] = []
    runs: list[list[str]] = [[]]
    common = STOP_WORDS | languages.common_words(text)
    for unspaced, piece in _PIECE.findall(text):
        bare = _CONTRACTION.sub("", piece).strip("\"“”'‘’().,;:!?")
        if unspaced:  # most words of these scripts are two characters long
            characters = tokens(unspaced)
            pairs: list[Term] = [*pairwise(characters)] or [tuple(characters)]
            meant = [pair for pair in pairs if not _GRAMMAR.fullmatch("".join(pair))]
            words += meant if meant or len(pairs) >= 5 else pairs
            runs.append([])
        elif bare.lower().lstrip("¿¡") in common:
            runs.append([])
        else:
            parts, telling = _read(bare)
            words += telling
            runs[-1] += parts
    return words, runs


@lru_cache(8192)
def _read(word: str) -> tuple[Sequence[str], Sequence[Term]]:
    """Its tokens, and those to search for."""
    parts = tokens(word)
    telling = [part for part in parts if part not in STOP_WORDS] or parts
    return parts, [(token,) for token in (*telling, *whole_names(word))]
