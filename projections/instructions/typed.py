"""The part of a prompt that its author typed, as against what they pasted or quoted."""

import re
from collections.abc import Iterator
from itertools import filterfalse, takewhile
from typing import NamedTuple

from memlog.projections.instructions.languages import fold, language_of, words
from memlog.projections.rules.patterns import regex

_LONG = 800  # characters. People seldom type more, so only the ends of such a text are believed.
_END = 3000  # of a longer text, no more is read at either end
_SHORT = 200  # of a remark that follows a paste

_PASTE = "\n\n|\n\n"  # a line that is no prose
_COMMAND = regex(r"/[\w:.-]+(?:\s+|$)")
_BLOCK = regex(r'(```|~~~|""").*?(?:\1|\Z)|<([a-zA-Z][\w-]*)(?: [^<>\n]*)?>.*?</\2>', re.DOTALL)
_HEADING = regex(r"^(?:#{1,6} |\*\*[^*\n]+\*\*:?$)", re.MULTILINE)
_IMAGE = regex(r"\[Image #\d+\] *")
_BULLET = regex(r" {0,3}(?:[-*•]|\d{1,2}[.)]) +")
_NOT_PROSE = regex(
    r"^(?:\s{2}|\t|[^\w\s\"'`@(“„«「¿¡.]|\w*(?:Error|Exception|Warning)\b|(?:ERROR|WARN|INFO|FAIL))"
    r"|\d:\d\d:\d\d|\w\.\w+:\d+|[{};]\s*$|\S {3,}\S|\*\*|[\u2500-\u259f]|\b(?:ERR!|WARN\b)"
)
_QUOTATION = regex(
    r"\"[^\"]*\"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|`[^`]*`|(?<!\w)'[^']*'(?!\w)"
)
_NAME = regex(r"`[^`]{1,50}`|.[^\s\u3000-\uffff]{1,30}(?: \S{1,20})?.")
_SENTENCE_END = regex(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)\s+|(?<=[。！？；])")
_COLON = regex(r":(?:\s+|$)|：")
_HEARSAY = regex(r"(?<!\bI )(?<!\byou )\b(?:says|said|wrote|according to)\b", re.IGNORECASE)
_ANNOUNCING = regex(
    r"\b(?:here(?:'s| is| are)|the following|below|pasted?|(?:this|these) (?:\w+ )?"
    r"(?:review|comment|feedback|message|e?mail|issue|ticket|text|log|output|error)s?)\b"
    r"|\b(?:fix|address|at|check|see|g[eo]t) (?:this|these)\W*$",
    re.IGNORECASE,
)
_CUT = "\ufffc"  # stands for a quotation


class Sentence(NamedTuple):
    text: str
    is_sure: bool  # else it may be pasted after all, and counts only if it recurs


def typed_sentences(prompt: str) -> list[Sentence]:
    text = prompt.removeprefix("\ufeff").strip()
    if len(text) > 2 * _END:
        text = f"{text[:_END]}\n{text[-_END:]}"
    if command := _COMMAND.match(text):
        text = text[command.end() :]
    text = _BLOCK.sub(_PASTE, "\n".join(_IMAGE.sub("", text).splitlines())).rstrip()
    heading = _HEADING.search(text)  # of a plan or a template, which runs to the end
    lines = text[: heading.start() if heading else None].split("\n")
    head = list(_before_paste(lines))
    if sum(len(sentence.text) for sentence in head) > _LONG:
        head = [sentence._replace(is_sure=False) for sentence in (*head[:1], *head[1:][-3:])]
    tail = [] if heading else _after_paste(lines)
    return [sentence for sentence in (*head, *tail) if _CUT not in sentence.text]


def _before_paste(lines: list[str]) -> Iterator[Sentence]:
    """Up to a line that is no prose, or to words that bring in someone else's."""
    is_sure = True
    for line in takewhile(_is_prose, map(_without_bullet, lines)):
        for sentence in _SENTENCE_END.split(_QUOTATION.sub(_name_or_cut, line)):
            *leads, last = _COLON.split(sentence.strip())
            for lead in filterfalse(_is_label, leads):
                yield Sentence(f"{lead}:", is_sure)
                if not last or _reports(lead) or len(lead.split()) == 1:
                    return
                is_sure = False
            if _HEARSAY.search(last):
                return
            if last:
                yield Sentence(last, is_sure)
        if _ANNOUNCING.search(line):
            return


def _after_paste(lines: list[str]) -> list[Sentence]:
    """A short last line, set apart from the code or the log above. Only a fence makes it sure."""
    above = [line for line in lines[:-1] if line.strip()]
    is_apart = above and not lines[-2].strip() and not _is_prose(_without_bullet(above[-1]))
    if not is_apart or len(lines[-1]) > _SHORT:
        return []
    is_fenced = above[-1] == _PASTE.strip()
    return [Sentence(text, is_sure and is_fenced) for text, is_sure in _before_paste(lines[-1:])]


def _is_label(lead: str) -> bool:
    """Such as "Important:" or "From now on:", after which the person goes on speaking."""
    language = language_of(lead)
    own = words("en" if language == "other" else language, "labels", "lasting")
    rest, found = own.subn("", fold(lead))
    return len(lead) <= 40 and found > 0 and not _reports(rest)


def _reports(lead: str) -> bool:
    return bool(words("en", "reported").search(fold(lead)))


def _is_prose(line: str) -> bool:
    opens_quotation = re.search('["“„«「]', _QUOTATION.sub("", line))
    return not (line.strip() and (_NOT_PROSE.search(line) or opens_quotation))


def _without_bullet(line: str) -> str:
    return line[bullet.end() :] if (bullet := _BULLET.match(line)) else line


def _name_or_cut(quotation: re.Match[str]) -> str:
    return quotation[0] if _NAME.fullmatch(quotation[0]) else _CUT
