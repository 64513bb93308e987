"""Markdown as plain lines and sentences, without its code blocks and quotations."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memlog.text import one_line

_MARKER = re.compile(r"(?:(#{1,6})|[-*+•]|\d{1,3}[.)])\s+")
_BOLD_LINE = re.compile(r"\*\*[^*]+\*\*:?")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+(?=[^a-z])|(?<=[。！？])")
_FILLER = re.compile(
    r"(?:(?:all )?done|perfect|great|excellent|ok(?:ay)?|sure|got it|right|exactly|yes, exactly"
    r"|(?:good|great|fair|nice) (?:question|catch|point|idea|call|find|thinking)"
    r"|you(?:'re| are) (?:absolutely )?(?:right|correct)|that's (?:right|correct)|agreed)"
    r"(?: ?[.!:]+ ?| [-–—] |, |$)",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:now,? )?(?:let me|let's|here(?:'s| is| are)|i (?:now )?have (?:a|all|enough|the)\b"
    r"|i (?:can )?(?:now )?(?:see|understand)(?: the \w+)?(?: now)?[.!]|based on my)",
    re.IGNORECASE,
)
_PAST = {
    "run": "ran",
    "re-run": "re-ran",
    "rerun": "reran",
    "find": "found",
    "get": "got",
    "see": "saw",
    "show": "viewed",
    "build": "built",
    "write": "wrote",
    "make": "made",
    "read": "read",
    "set": "set",
    "reset": "reset",
    "stop": "stopped",
    "debug": "debugged",
    "commit": "committed",
    "drop": "dropped",
    "pop": "popped",
    "verify": "verified",
    "copy": "copied",
    "apply": "applied",
    "reply": "replied",
    "try": "tried",
} | {
    verb: verb.removesuffix("e") + "ed"
    for verb in "add amend analyze check clean clear compare confirm count create delete download"
    " enter examine extract fetch fix format generate inspect install kill list look merge move"
    " open parse post preview print pull push rebase remove rename replace resolve restore revert"
    " review search stage start stash switch test trace unstage update validate view wait".split()
}


class Line(NamedTuple):
    kind: Literal["heading", "item", "text"]
    text: str
    indent: int


def lines_of(markdown: str) -> Iterator[Line]:
    fence = ""
    for raw in markdown.removeprefix("\ufeff").splitlines():
        line = raw.strip()
        if fence:
            fence = "" if line.startswith(fence) and not line.strip(fence[0]) else fence
        elif line.startswith(("```", "~~~")) and line[:3] not in line.lstrip(line[0]):
            fence = line[: len(line) - len(line.lstrip(line[0]))]
        elif line.strip("-=*_─ ") and line[0] not in ">|":
            indent = len(raw) - len(raw.lstrip())
            if marker := _MARKER.match(line):
                yield Line("heading" if marker[1] else "item", plain(line[marker.end() :]), indent)
            elif indent < 4:  # deeper than that, it is code
                yield Line("heading" if _BOLD_LINE.fullmatch(line) else "text", plain(line), indent)


def plain(text: str) -> str:
    """Without emphasis and links. Backticks stay, since they tell names from words."""
    return (_LINK.sub(r"\1", text) if "](" in text else text).replace("**", "").strip()


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence]


def capitalised(text: str) -> str:
    """With a capital, unless it starts with a name from the code."""
    first = text.partition(" ")[0].rstrip(",:")
    return (
        text[:1].upper() + text[1:]
        if first.replace("'", "").isalpha() and first.islower()
        else text
    )


def gist(markdown: str, limit: int = 200) -> str:
    """The first sentences that say something, past greetings and announcements."""
    said: list[str] = []
    heading, length, listing = "", 0, False
    for line in lines_of(markdown):
        if line.kind == "heading":
            if length >= 60:
                break
            heading = heading or line.text
            continue
        if listing and line.kind == "item":
            if not line.indent:
                said.append(line.text.rstrip(".:") + ";")
                length += len(line.text)
        elif length >= 60:
            break
        else:
            for sentence in sentences(line.text):
                while filler := _FILLER.match(sentence):
                    sentence = sentence[filler.end() :]
                if not sentence or sentence.endswith("?") or _PREAMBLE.match(sentence):
                    continue
                if length >= 60 and length + len(sentence) > limit:
                    length = limit
                    break
                if said and said[-1].endswith((":", ";")):
                    said[-1] = said[-1][:-1] + "."  # what it led to was code or a table
                ended = sentence[-1] in ".!:。！"
                said.append(capitalised(sentence) + ("" if ended else "."))
                length += len(sentence)
            listing = line.kind == "item" or line.text.endswith(":")
        if length >= limit:
            break
    text = " ".join(said)
    return one_line(text[:-1] + "." if text.endswith((":", ";")) else text or heading, limit)


def past_tense(order: str) -> str:
    """ "Check the logs" as "Checked the logs". Anything else stays as it is."""
    words = order.split(" ", 3)
    if (past := _PAST.get(words[0].lower())) is None:
        return order
    first, conjunction, rest = order[len(words[0]) :].partition(" and ")
    verb, space, rest = rest.partition(" ")
    if first and not rest.startswith(("the ", "all ", "to ", "for ")):
        return past.capitalize() + order[len(words[0]) :]  # "and test files" may be a noun
    return f"{past.capitalize()}{first}{conjunction}{_PAST.get(verb, verb)}{space}{rest}"
