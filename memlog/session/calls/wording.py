"""Small tools for wording a line."""

from collections.abc import Sequence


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
