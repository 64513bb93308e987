"""Just enough knowledge of programming languages to name what a piece of code defines."""

import re
from collections.abc import Sequence

DEFINITION = re.compile(
    r"^[ \t]*(?:(?:export|default|pub|async)\s+)*(?:def|class|func|function|fn|struct|interface|type)\s+(?:\([^)\n]*\)\s*)?(\w+)",
    re.MULTILINE,
)


def enclosing_definition(lines: Sequence[str], index: int) -> str:
    """The line that opens the definition around `lines[index]`, or "" at the top level."""
    for line in reversed(lines[max(index - 500, 0) : index + 1]):
        if DEFINITION.match(line):
            return line.strip()[:120]
    return ""
