"""What a clause is about, as a set of terms by which two wordings of it can be compared."""

from functools import lru_cache

from memlog.projections.instructions.languages import HAN, HANGUL, THAI, UNSPACED, fold, words
from memlog.projections.rules.patterns import regex
from memlog.text import vocabulary

Terms = frozenset[str]

_STEM = 6  # letters, which stands in for a stemmer in every language
_TOKEN = regex(
    f"(?P<pairs>[{HAN}]+|[{THAI}]+)|(?P<hangul>[{HANGUL}]+)|(?P<katakana>[\u30a1-\u30ff]+)"
    f"|[^\\W_{UNSPACED}](?:[^\\W_{UNSPACED}]|[\u0900-\u0dff])+"
)
_ENDING = regex(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
_FILE_ENDING = regex(r"(?<=\w)\.(?:md|txt|rst)\b")
_PARTICULAR = regex(  # a path, or "this branch"
    r"(?<!\S)(?:[@~./]\S*/|\S*/\S*\.\w)\S*|\b(?:this|that|these|those|current|local) (?!repo)\w+"
)


@lru_cache(256)
def terms_of(text: str, language: str) -> Terms:
    """Each is the start of a word, or two characters of a script that has no spaces."""
    unsaid = words(language, "small", "negations", "reminders", "lasting", "always")
    found: set[str] = set()
    for token in _TOKEN.finditer(unsaid.sub(" ", _FILE_ENDING.sub("", fold(text)))):
        match token.lastgroup:
            case "pairs":
                found.update(token[0][at : at + 2] for at in range(max(len(token[0]) - 1, 1)))
            case "hangul":
                found.add(token[0][:2])  # particles and endings are joined to the word
            case _:
                found.add(_stem(token[0]))
    return frozenset(found)


def names_practice(text: str, language: str) -> bool:
    """A means of work, such as tests, a branch or a package manager."""
    folded = _PARTICULAR.sub("", fold(text))
    return bool(words(language, "practices").search(folded) or terms_of(folded, language) & CHOICES)


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)[:_STEM]
    return "add" if stem in ("writ", "creat") else stem  # of tests or comments, these are one


def likeness(first: Terms, second: Terms) -> float:
    """From 0 to 1."""
    return 2 * len(first & second) / (len(first) + len(second))


# To choose one of a line is to give up the others.
_RIVALS = [
    frozenset(map(_stem, vocabulary(line)))
    for line in (
        "npm pnpm yarn bun",
        "pip uv poetry pipenv conda pdm",
        "jest vitest mocha",
        "pytest unittest",
        "playwright cypress selenium puppeteer",
        "eslint biome oxlint",
        "ruff flake8 pylint",
        "maven gradle",
        "docker podman",
        "grep rg ripgrep",
        "tabs spaces",
        "english german french spanish portuguese italian russian japanese chinese korean",
    )
]
CHOICES = frozenset[str]().union(*_RIVALS)


@lru_cache(256)
def rivals_of(terms: Terms) -> Terms:
    return frozenset[str]().union(*(line for line in _RIVALS if line & terms)) - terms
