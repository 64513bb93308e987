"""What tantivy knows of languages other than English: their endings and their commonest words."""

import re
from collections import Counter
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from memlog.words import STOP_WORDS, fold

_WITH_STOP_WORDS = (
    *("danish", "dutch", "finnish", "french", "german", "hungarian", "italian", "norwegian"),
    *("portuguese", "russian", "spanish", "swedish"),
)
_STEMMED = (*_WITH_STOP_WORDS, "arabic", "greek", "romanian", "tamil", "turkish")
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 600  # characters by which a text's language is told
_ENGLISH = STOP_WORDS - {"a", "as", "do", "in", "me", "no", "on", "so", "was", "her", "am", "an"}
_SHORTEST = 4


@cache
def _analyzer(language: str, *, stems: bool) -> TextAnalyzer:
    step = Filter.stemmer(language) if stems else Filter.stopword(language)
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(step).build()


@lru_cache(8192)
def _common_in(word: str) -> tuple[str, ...]:
    return tuple(
        each for each in _WITH_STOP_WORDS if not _analyzer(each, stems=False).analyze(word)
    )


def is_english(text: str) -> bool:
    """Whether it has as many of English's commonest words as a sentence does."""
    words = _WORD.findall(text[:_SAMPLE].lower())
    return 12 * sum(map(_ENGLISH.__contains__, words)) >= len(words)


def common_words(text: str) -> set[str]:
    """Those of its words that say nothing in the language that it seems to be in."""
    words = [] if is_english(text) else _WORD.findall(text.lower())
    for language, _ in Counter(each for word in words for each in _common_in(word)).most_common(1):
        return {word for word in words if language in _common_in(word)}
    return set()


def stems_in(text: str) -> set[str]:
    """Of a text that isn't English, in every language, since a word or two won't tell which."""
    words = () if is_english(text) else set(_WORD.findall(text.lower()))
    return {stem for word in words for stem in stems_of(word)}


@lru_cache(8192)
def stems_of(word: str) -> frozenset[str]:
    """Each is marked with its language, so that it meets only stems of the same."""
    return frozenset(
        f"{number}:{fold(stem)}"
        for number, language in enumerate(_STEMMED if len(word) >= _SHORTEST else ())
        for stem in _analyzer(language, stems=True).analyze(word.lower())
    )
