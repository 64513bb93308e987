"""Markdown as plain lines and sentences, without its code blocks and quotations."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from memlog.projections.rules.patterns import regex

_MARKER = regex(r"(?:(#{1,6})|[-*+•]|\d{1,3}[.)])\s+")
_BOLD_LINE = regex(r"\*\*[^*]+\*\*:?")
_LINK = regex(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_SENTENCE_END = regex(
    r"[.!?。！？](?:(?<=[。！？])|(?<!\bvs\.)(?<!\.\.\.)(?<!\b\w\.)\s+(?=[^a-z])"
    r"|(?<=\w\w\w.)(?<!etc\.)(?<!incl\.)(?<!approx\.)(?<!bzw\.)\s+)"
)
_LEANS_BACK = regex(
    r"(?:this|that|these|those|it|they|both|but|so|however|otherwise|instead|which|same)\b", re.I
)
_ENCLOSED = regex(r'`[^`]{1,300}`|\([^()]{1,300}\)|"[^"]{1,200}"|“[^”]{1,200}”')
_WRAPPED = regex(
    r"^(?![#|]|[ \t]*+```)(.{45,110}[^\n:|](?=\n[ \t]*+(?![-*+•#|>\n]|\d+[.)] |```))"
    r"|.{45,}[\w,`](?=\n[ \t]*+[-*]{0,2}[a-z]))\n",  # or it plainly stops in mid-sentence
    re.MULTILINE,
)
_FILLER = regex(
    r"(?:(?:all )?done|perfect|great|excellent|ok(?:ay)?|sure|got it|right|exactly|yes, exactly"
    r"|(?:good|great|fair|nice) (?:question|catch|point|idea|call|find|thinking)"
    r"|you(?:'re| are) (?:absolutely )?(?:right|correct)|that's (?:right|correct)|agreed"
    r"|of course)"
    r"(?: ?[.!:]+ ?| [-–—] |, |$)",
    re.IGNORECASE,
)


class Line(NamedTuple):
    kind: Literal["heading", "item", "text", "block", "rule"]  # a block is code, a table or a quote
    text: str
    indent: int
    level: int = 0  # of a heading that is marked as one


def lines_of(markdown: str) -> Iterator[Line]:
    """The prose alone."""
    return (line for line in outline_of(markdown) if line.text)


def outline_of(markdown: str) -> Iterator[Line]:
    """The prose, and an empty line of its kind wherever something else stands."""
    fence = ""
    for raw in markdown.removeprefix("\ufeff").splitlines():
        line = raw.strip()
        indent = len(raw) - len(raw.lstrip())
        if fence:
            fence = "" if line.startswith(fence) and not line.strip(fence[0]) else fence
        elif not line:
            continue
        elif line.startswith(("```", "~~~")) and line[:3] not in line.lstrip(line[0]):
            fence = line[: len(line) - len(line.lstrip(line[0]))]
            yield Line("block", "", indent)
        elif not line.strip("-=*_─ "):
            yield Line("rule", "", indent)
        elif marker := _MARKER.match(line):
            text = plain(line[marker.end() :])
            yield Line("heading" if marker[1] else "item", text, indent, len(marker[1] or ""))
        elif line[0] in ">|" or indent >= 4:
            yield Line("block", "", indent)
        else:
            yield Line("heading" if _BOLD_LINE.fullmatch(line) else "text", plain(line), indent)


def unwrapped(text: str) -> str:
    """With each paragraph or item on one line, where it was wrapped as commit messages are."""
    return _WRAPPED.sub(r"\1 ", text.replace("\r\n", "\n"))


def plain(text: str) -> str:
    """Without emphasis and links. Backticks stay, since they tell names from words."""
    return (_LINK.sub(r"\1", text) if "](" in text else text).replace("**", "").strip()


@lru_cache(maxsize=1024)
def sentences(text: str) -> tuple[str, ...]:
    """A full stop within code, brackets or quotation marks ends nothing."""
    masked = _ENCLOSED.sub(lambda span: "X" * len(span[0]), text)
    edges = [0, *(end.end() for end in _SENTENCE_END.finditer(masked)), len(text)]
    return tuple(filter(None, [text[start:end].strip() for start, end in pairwise(edges)]))


def leans_back(sentence: str) -> bool:
    """Whether it can't be understood without the one before."""
    return bool(_LEANS_BACK.match(sentence))


def without_filler(sentence: str) -> str:
    while filler := _FILLER.match(sentence):
        sentence = sentence[filler.end() :]
    return sentence
