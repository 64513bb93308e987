"""Just enough knowledge of programming languages to name what a piece of code defines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_MODIFIER = (
    r"(?:export|default|pub(?:\([\w ]{1,20}\))?|async|public|private|protected|internal|static"
    r"|abstract|final|sealed|override|open|data|unsafe|declare|suspend|inline|local)"
)
_NAME = r"[^\W\d][\w$]*+"
# What follows each name keeps prose such as "type the password" or "class of errors" out.
_FORMS = (
    r"(?P<keyword>def|defp|class|func|function\*?|fn|fun|struct|enum|trait|interface|type|module"
    rf"|defmodule|object|record|protocol) (?:\([^)\n]{{1,80}}\) |self\.)?(?P<named>{_NAME})"
    r"(?= ?[(<\[{:;=]|[?!]?\r?$| (?:struct|interface|extends|implements|do|func|string|u?int\d*)\b"
    r"| map\[)",
    rf"(?:const|let) (?P<arrow>{_NAME})(?=(?:: [^=\n]{{1,80}})? = (?:async )?"
    r"(?:function\b|\w+ =>|\([^()\n]{0,200}\)(?:: [^=\n]{1,80})? =>|\(\{?\r?$))",
    rf"(?<=export )const (?P<constant>{_NAME})",
    r"(?:CREATE|create) (?i:(?:or replace |unique |virtual )?(?P<sql>table|index|view|trigger)"
    r" (?:if not exists )?)[\"`]?(?P<schema>[\w.]++)",
    r"(?:(?<=public )|(?<=private )|(?<=protected )|(?<=static )|(?<=async )|void |int |bool )"
    rf"(?:[\w<>\[\],.?*]++ \*?){{0,2}}(?P<method>{_NAME})(?=\([^;\n]{{0,200}}$)",
    rf"(?P<bare>(?!(?:if|for|while|switch|catch|func|function|with|return)\b){_NAME})"
    r"(?=\([\w ,=]{0,80}\) \{\r?$)",
)
# One line's worth, from after its indentation. Other modules build their own patterns on it.
DEFINITION = rf"(?:{_MODIFIER} ){{0,4}}+(?:{'|'.join(_FORMS)})"
HEADING = r"#{1,3} (?P<heading>\S[^\n]{0,100})"

_ON_A_LINE = re.compile(rf"[ \t]*+{DEFINITION}", re.MULTILINE)
# A search that starts with a literal line break is several times quicker than one for `^`.
_ANYWHERE = re.compile(rf"\n[ \t]*+{DEFINITION}", re.MULTILINE)
_BY_SUFFIX = {
    "go": re.compile(rf"\n(?=func |type ){DEFINITION}", re.MULTILINE),
    "py": re.compile(rf"\n[ \t]*+(?=def |class |async ){DEFINITION}", re.MULTILINE),
}
_HEADING_OR_FENCE = re.compile(rf"\n(?:```|{HEADING})")
_MARKDOWN = frozenset({"md", "mdx", "markdown"})
_NOT_CODE = frozenset({"txt", "rst", "json", "jsonl", "yaml", "yml", "toml", "csv", "lock", "log"})
_FUNCTIONS = frozenset({"def", "defp", "func", "function*", "fn", "fun"})
_FURTHEST_OPENING = 500  # lines


class Definition(NamedTuple):
    kind: str  # function, class, type, table, section, …
    name: str
    nested: bool


def definitions(text: str, path: str = "") -> list[Definition]:
    """What the text defines, in order. The sections of a Markdown file count."""
    suffix = path.rpartition(".")[2].lower()
    if suffix in _MARKDOWN:
        return _sections(text)
    if suffix in _NOT_CODE:
        return []
    return [_definition(found) for found in _BY_SUFFIX.get(suffix, _ANYWHERE).finditer("\n" + text)]


def defined_on(line: str) -> str:
    """The name that a line defines, or ""."""
    found = _ON_A_LINE.match(line)
    return _definition(found).name if found else ""


def is_markdown(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _MARKDOWN


def enclosing_definition(lines: Sequence[str], index: int) -> str:
    """The line that opens the definition around `lines[index]`, or "" at the top level."""
    if not 0 <= index < len(lines):
        return ""
    if _ON_A_LINE.match(lines[index]):
        return lines[index].strip()[:120]
    depth = next((_depth(line) for line in lines[index : index + 20] if line.strip()), 0)
    for line in reversed(lines[max(index - _FURTHEST_OPENING, 0) : index]):
        if depth == 0:
            break
        if line.strip() and _depth(line) < depth:
            if _ON_A_LINE.match(line):
                return line.strip()[:120]
            depth = _depth(line)
    return ""


def _depth(line: str) -> int:
    """A bracket on the margin of a block, as in `) -> int:`, still belongs inside it."""
    code = line.lstrip()
    return len(line) - len(code) + (code[0] in ")]}{")


def _definition(found: re.Match[str]) -> Definition:
    form = found.lastgroup or ""
    kind = found["keyword"] or found["sql"] or ("constant" if form == "constant" else "function")
    nested = found[0].lstrip("\n")[0] in " \t"
    return Definition("function" if kind in _FUNCTIONS else kind.lower(), found[form], nested)


def _sections(text: str) -> list[Definition]:
    sections, in_code = [], False
    for found in _HEADING_OR_FENCE.finditer("\n" + text):
        if not found["heading"]:
            in_code = not in_code
        elif not in_code:
            name = found["heading"].replace("`", "").replace("**", "").strip()
            sections.append(Definition("section", name, found[0].startswith("\n###")))
    return sections
