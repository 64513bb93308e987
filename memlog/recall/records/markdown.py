"""Markdown in which recorded text stays text."""

import re
from collections.abc import Iterable

from memlog.recall.records.framing import inert

_CODE_OR_MARKUP = re.compile(r"((`+)[^`]+\2(?!`))|[`\\]|<(?=[\w/!?])|(?<=\])[(:\[]|^[#>+*~=-]")


def plain(text: str, limit: int = 300) -> str:
    """One line in which no link, image, tag or heading works. Code keeps its backticks."""
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", inert(text, limit))


def code(text: str) -> str:
    line = inert(text, 300)
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def section(heading: str, items: Iterable[str]) -> str:
    """Nothing at all without items."""
    listed = "".join(f"\n- {item}" for item in dict.fromkeys(filter(None, items)))
    return listed and heading + listed


def document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))
