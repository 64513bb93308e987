"""The form of a lesson: `Lesson (KIND): text. When: occasions. Replaces: #id`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlog import markdown
from memlog.events.lessons import KINDS
from memlog.patterns import regex
from memlog.text import one_line

# Models that answer in another language sometimes translate the labels too.
_LESSON = (
    "lesson(?: learned)?|lecci[oó]n|le[cç]on|lektion|lehre|li[cç][aã]o|lezione|les|lekcja|ders|урок"
    "|教訓|教训|经验|レッスン|교훈"
)
_WHEN = (
    "when|cu[aá]ndo|quand|quando|wann|wenn|wanneer|kiedy|когда|коли|いつ|場面|何时|适用|시점|언제"
)
_REPLACING = (
    "replaces?|supersedes|reemplaza|sustituye|remplace|ersetzt|substitui|sostituisce|vervangt"
    "|zastępuje|заменяет|置き換え|置換|替换|取代|대체"
)
_KINDS = {kind: kind for kind in KINDS} | {
    start: kind
    for kind, starts in {
        "preference": "prefer préfér präfer vorliebe voorkeur предпочт 好み 偏好 선호",
        "decision": "decis décis entscheid besl решен 決定 决定 决策 결정",
        "gotcha": "tramp pièg falle stolper armadilha pegadinha insidia ловушк 落とし穴 陷阱 함정",
        "howto": "how cómo como comment come anleit как 手順 方法 방법",
        "open": "pend abiert ouvert offen abert apert откры 未 待 미해결",
    }.items()
    for start in starts.split()
}
_MARKS = r"[*_`\s]*"
_LABEL = rf"(?:{_LESSON}){_MARKS}[(（\[]{_MARKS}([^()（）\[\]\n*_`]{{1,20}}){_MARKS}[)）\]]"
_BRACKETED = regex(r"[(（\[][*_` ]*[^\W\d_][\w -]{0,19}[*_` ]*[)）\]][*_` ]*[:：—–-]")
_ANYWHERE = regex(rf"{_LABEL}{_MARKS}[:：—–-]", re.I)
_LINE = regex(rf"(?:[^\w\s`'\"“«>*]\W?\s)?([*_`]*){_LABEL}([*_`]*)\s*[:：—–-]([*_]*)", re.I)
_WHEN_LABEL = regex(rf"(?<![^\s。(])[*_]*(?:{_WHEN})[*_]* ?[:：][*_]*\s*", re.I)
_REPLACES = regex(
    rf"(?<![^\s。(])[*_]*(?:{_REPLACING})[*_]* ?[:：][*_]*((?:[\s,`]|and|#\d[\d.]*)+)\)?\.?$", re.I
)
_ID = regex(r"#(\d{1,18})(?:\.(\d{1,4}))?")
_LONGEST = 1000


class Written(NamedTuple):
    kind: str
    text: str
    when: str = ""
    replaces: tuple[tuple[str, int], ...] = ()  # a record's id, and a number there or else 0

    @property
    def line(self) -> str:
        return f"Lesson ({self.kind}): {self.text}" + (f" When: {self.when}" if self.when else "")


def _labels(text: str) -> Iterator[int]:
    """Where they begin. Brackets are sought first, which is quick enough for tool output."""
    for kind in _BRACKETED.finditer(text):
        if label := _ANYWHERE.search(text, max(kind.start() - 20, 0), kind.end()):
            yield label.start()


def lessons_in(text: str) -> list[Written]:
    """Those in its prose. One in a code fence or a quotation is none."""
    if next(_labels(text), None) is None:
        return []
    lines: list[str] = []
    is_open = False
    for block in markdown.blocks(text):
        is_open = is_open and bool(_WHEN_LABEL.match(block.text))
        for line in map(str.strip, block.text.splitlines()):
            if _LINE.match(line):
                lines.append(line)
                is_open = True
            elif is_open:  # a wrapped line, or `When:` in one of its own
                lines[-1] += f" {line}"
    return list(filter(None, map(_read, lines)))


def lessons_anywhere(text: str) -> Iterator[Written]:
    """Also behind line numbers or in fences, as a tool's output has them."""
    for start in _labels(text):
        if lesson := _read(text[start : start + _LONGEST].partition("\n")[0]):
            yield lesson


def without_lessons(blocks: list[markdown.Block]) -> list[markdown.Block]:
    kept = []
    for block in blocks:
        lines = block.text.splitlines()
        end = next((n for n, line in enumerate(lines) if _LINE.match(line.strip())), None)
        if end != 0:
            kept.append(block._replace(text="\n".join(lines[:end])))
    return kept


def _read(line: str) -> Written | None:
    label = _LINE.match(line)
    named = label[2].strip().lower() if label else ""
    if not (label and (kind := next((k for s, k in _KINDS.items() if named.startswith(s)), ""))):
        return None
    body = line[label.end() :].strip()
    if label[1] and not (label[3] or label[4]):  # the whole line is in bold type or backticks
        body = body.removesuffix(label[1])
    replaced: list[tuple[str, str]] = []
    if ending := _REPLACES.search(body):
        replaced = _ID.findall(ending[1])
        body = body[: ending.start()] if replaced else body
    *text, when = _WHEN_LABEL.split(body)
    said, when = ("When: ".join(text), when) if text else (when, "")
    ids = tuple((record, int(number or 0)) for record, number in replaced)
    said = one_line(said, _LONGEST).rstrip(" (")
    return Written(kind, said, one_line(when, _LONGEST).rstrip(" ("), ids) if said else None
