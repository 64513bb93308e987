"""Text as tokens, in the same way for documents and queries.

Stop words stay in the index, so that phrases and names such as `is_on` can be found.
"""

import re
import string
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from memlog.text import printable, vocabulary

ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(130))  # a SHA-512 fits
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)

STOP_WORDS = vocabulary("""
    a about after again all also am an and any are as at be because been before being both but by
    ca can could did do does doing during each for from had has have having he her here hers him
    his how i if in into is it its just may me might more most my no nor not of on or other our
    she should so some such than that the their them then there these they this those through to
    too us very was we were what when where which while who whom whose why will with wo would you
    your
""")

_FILLERS = frozenset(ANALYZER.analyze(" ".join(STOP_WORDS - {"no", "not", "nor"}) + " since"))

# Han, kana, Hangul and Thai, where spaces don't mark words off: each character is a token.
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e46\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\U00020000-\U000323af"
)
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_ALPHANUMERIC = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
# A name from its first inner capital on. Searching for its start would stop at every letter.
_CAMEL_TAIL = re.compile(r"([A-Z](?<=[A-Za-z0-9].)[A-Za-z0-9]*+)")
_IN_NAMES = string.ascii_letters + string.digits
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")


def indexed(text: str) -> list[str]:
    """A field's values: the text with camelCase names in parts, and then those names whole."""
    parted, names = _part(fold(printable(text) if "\x1b" in text else text))  # without colours
    return [parted, " ".join(names)] if names else [parted]


def tokens(text: str) -> list[str]:
    """In the order in which a phrase has them."""
    return ANALYZER.analyze(_part(fold(text))[0])


def whole_names(text: str) -> list[str]:
    """The tokens by which `GitHub` and `github` find each other."""
    return ANALYZER.analyze(" ".join(_part(fold(text))[1]))


def fold(text: str) -> str:
    """Without accents or full-width forms, and with unspaced scripts spaced out."""
    return text if text.isascii() else _BEYOND_ASCII.sub(lambda run: _folded(run[0]), text)


@lru_cache(1024)
def _folded(run: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", run.encode(errors="replace").decode()))
    return _UNSPACED_RUN.sub(
        lambda run: f" {' '.join(run[0])} ", unicodedata.normalize("NFC", bare)
    )


def _part(text: str) -> tuple[str, list[str]]:
    pieces, names = _CAMEL_TAIL.split(text), []
    for at in range(1, len(pieces), 2):
        before = pieces[at - 1].rstrip(_IN_NAMES)
        name = pieces[at - 1][len(before) :] + pieces[at]
        if (parted := _at_humps(name)) != name:
            pieces[at - 1], pieces[at] = before, parted
            names.append(name)
    return "".join(pieces), names


@lru_cache(4096)
def _at_humps(name: str) -> str:
    return name if name[0].isdigit() else _HUMP.sub(" ", name)


class Finder:
    """Which of some tokens a text has, far sooner than by analysing all of it."""

    def __init__(self, wanted: Iterable[str]) -> None:
        # A stem may end in letters that its word lacks, as that of "copy" does.
        self._starts = {
            token: token[: max(len(token) - 1, 3)].rstrip("i") or token for token in wanted
        }

    def found_in(self, text: str) -> set[str]:
        text = fold(printable(text) if "\x1b" in text else text)
        lowered, found = text.lower(), set()
        if len(lowered) != len(text):
            return self._starts.keys() & {*tokens(text), *whole_names(text)}
        for token, start in self._starts.items():
            at = lowered.find(start)
            while at >= 0 and token not in _tokens_around(text, at):
                at = lowered.find(start, at + 1)
            if at >= 0:
                found.add(token)
        return found


def _tokens_around(text: str, at: int) -> frozenset[str]:
    start = at
    while start and at - start < 100 and text[start - 1].isalnum():
        start -= 1
    word = _ALPHANUMERIC.match(text, start, at + 130)
    return _tokens_of(word[0]) if word else frozenset()


@lru_cache(8192)
def _tokens_of(word: str) -> frozenset[str]:
    return frozenset((*tokens(word), *whole_names(word)))


def content_words(text: str) -> list[str]:
    """Its tokens without the commonest, though with those that deny."""
    return [token for token in tokens(text) if token not in _FILLERS]
