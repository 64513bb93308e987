"""Edits as unified hunks, whatever form the agent gave them in."""

import difflib
import re
from collections.abc import Sequence

from memlog.source_code import enclosing_definition

_MAX_LINES_TO_MATCH = 2000  # difflib is quadratic
_HUNK_HEADER = re.compile(r"^@@ -(\d{1,9}).*\n", re.MULTILINE)


def hunk(lines: Sequence[str], original: Sequence[str] = (), start: int = 1) -> str:
    """It begins at line `start` of `original`, which tells what definition the hunk is in."""
    context = next((at for at, line in enumerate(lines) if line.startswith(("+", "-"))), 0)
    scope = enclosing_definition(original, start - 1 + context)
    return "\n".join((f"@@ {scope}".rstrip(), *lines))


def replacement(old: str, new: str) -> str:
    before, after = old.splitlines(), new.splitlines()
    if len(before) + len(after) > _MAX_LINES_TO_MATCH:
        return hunk([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    lines = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    return "\n".join("@@" if line.startswith("@@") else line for line in lines)


def creation(content: str) -> str:
    return hunk([f"+{line}" for line in content.splitlines()])


def from_unified(diff: str, original: Sequence[str] = ()) -> str:
    """Without file headers and line numbers."""
    _, *parts = _HUNK_HEADER.split(diff)
    hunks = []
    for start, body in zip(parts[::2], parts[1::2], strict=True):
        lines = [line for line in body.splitlines() if not line.startswith("\\")]
        hunks.append(hunk(lines, original, int(start)))
    return "\n".join(hunks)
