"""Small tools for wording a line."""

from collections.abc import Sequence

from memlog.text import one_line


def clipped(text: str, limit: int) -> str:
    """`one_line`, with a short cut for the usual text that is one already."""
    is_fit = len(text) <= limit and text.isprintable() and "  " not in text
    return text.strip() if is_fit else one_line(text, limit)


def listed(names: Sequence[str], room: int, separator: str = ", ") -> str:
    """As many names as fit (one at least), then how many more there are."""
    shown = fitting(names, room)
    more = f" and {len(names) - shown} more" if shown < len(names) else ""
    return separator.join(names[:shown]) + more


def fitting(names: Sequence[str], room: int) -> int:
    for count, name in enumerate(names):
        room -= len(name) + 2
        if room < 0:
            return max(count, 1)
    return len(names)
