"""Recorded text, made fit to show."""

import re

_ESCAPE_SEQUENCE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_UNPRINTABLE = re.compile(f"{_ESCAPE_SEQUENCE}|{_CONTROL}")


def printable(text: str) -> str:
    """Without terminal escapes, control characters or direction overrides. Tabs and lines stay."""
    return _UNPRINTABLE.sub("", text)


def one_line(text: str, limit: int = 120) -> str:
    """A single printable line of at most `limit` characters, cut at a word where one is near."""
    line = " ".join(printable(text.lstrip()[: limit * 8]).split())
    if len(line) <= limit:
        return line
    cut = line.rfind(" ", limit * 2 // 3, limit)
    return line[: cut if cut > 0 else limit - 1].rstrip(" ,;:") + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def estimate_tokens(text: str) -> int:
    """About four bytes of UTF-8 to a token, which also holds roughly for CJK text."""
    return -(-len(text.encode()) // 4)


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())
