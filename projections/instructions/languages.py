"""Which language a text is in, and the few kinds of word that are known of it."""

import re
import tomllib
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Literal

Kind = Literal[
    "small",  # words that carry no subject; they also tell the language
    "joiners",  # between two clauses: "and"
    "leading",  # opens a clause that belongs to the next: "if"
    "before",
    "manner",  # opens a phrase that says how: "without"
    "negations",
    "reminders",  # look like a negation, and aren't: "don't forget"
    "lasting",  # "from now on"
    "always",
    "requests",  # show that it is an order and no report: "please", "write"
    "passing",  # "for now"
    "labels",  # before a colon, when the person's own words follow: "Important"
    "reported",  # when someone else's follow: "says"
    "acts",  # what a person must order afresh each time: "push"
    "practices",  # the means of work, as against the product: "changelog"
    "leave",  # "feel free"
    "asking",  # what a negation turns into leave: "don't ask"
    "chatter",  # the task itself, and talk about it: "fix", "thanks"
]

KANA, HAN, HANGUL, THAI = "\u3041-\u30ff", "\u3005\u3400-\u9fff", "\uac00-\ud7a3", "\u0e01-\u0e5b"
UNSPACED = f"{KANA}{HAN}{HANGUL}{THAI}"  # where a word has no clear end

_SCRIPTS = {"ja": KANA, "ko": HANGUL, "zh": HAN}
_LETTER = "[0-9a-z\u00df-\u06ff]"  # of the scripts that have spaces, in folded text
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]{1,2}\b)?")


def fold(text: str) -> str:
    """In lower case, without accents or full-width forms."""
    if text.isascii():
        return text.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
    return unicodedata.normalize("NFC", plain).casefold()


def language_of(text: str) -> str:
    """The name of a table in languages.toml: by its script, or else by its small words."""
    if not text.isascii():
        for language, script in _SCRIPTS.items():
            if re.search(f"[{script}]", text):
                return language
    words = _WORD.findall(fold(text))
    votes = Counter(language for word in words for language in _speakers().get(word, ()))
    best = max(_lists(), key=lambda language: (votes[language], language == "en"))
    # Even a language that isn't listed has a few words that look like one that is.
    return best if votes[best] * 6 >= len(words) else "other"


@cache
def words(language: str, *kinds: Kind) -> re.Pattern[str]:
    """Finds any of them in folded text."""
    lists = (_lists()[name].get(kind, "") for name in (language, "any") for kind in kinds)
    entries = sorted(set(fold(" ".join(lists)).split()), key=lambda entry: (-len(entry), entry))
    spaced = "|".join(_pattern(entry) for entry in entries if not _is_unspaced(entry)) or "(?!)"
    unspaced = (_pattern(entry) for entry in entries if _is_unspaced(entry))
    return re.compile("|".join((f"(?<!{_LETTER})(?:{spaced})(?!{_LETTER}|'t)", *unspaced)))


def _pattern(entry: str) -> str:
    return re.escape(entry).replace("_", " ").replace(r"\*", f"{_LETTER}*")


def _is_unspaced(entry: str) -> bool:
    return not entry.isascii() and bool(re.match(f"[{UNSPACED}]", entry))


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))


@cache
def _speakers() -> dict[str, set[str]]:
    """The languages that each small word is found in."""
    speakers: dict[str, set[str]] = {}
    for language, lists in _lists().items():
        listed = (
            lists.get(kind, "") for kind in ("small", "negations", "always", "leading", "before")
        )
        for word in fold(" ".join(listed)).split():
            speakers.setdefault(word, set()).add(language)
    return speakers
