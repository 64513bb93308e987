"""Recorded text, made fit to show."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

_ESCAPE_SEQUENCE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
# Controls that JSON leaves raw, direction overrides, and what hides text. Scripts need the joiners.
_UNSEEN = r"\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f"
_UNPRINTABLE = re.compile(rf"{_ESCAPE_SEQUENCE}|[\x00-\x08\x0b-\x1f{_UNSEEN}]")
_COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")
_RAW_IN_JSON = re.compile(f"[{_UNSEEN}]")


def from_system(name: str) -> str:
    """An argument or a path as agents report it: bytes that aren't text could not be stored."""
    return os.fsencode(name).decode(errors="replace")


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def printable(text: str) -> str:
    """Without terminal escapes, controls or invisible characters. Tabs and lines stay."""
    return _UNPRINTABLE.sub("", text)


def printable_json(data: bytes) -> bytes:
    """The same JSON value, with all that `printable` would remove written as escapes."""
    return _RAW_IN_JSON.sub(lambda found: json.dumps(found[0])[1:-1], data.decode()).encode()


def one_line(text: str, limit: int = 120) -> str:
    """A single printable line of at most `limit` characters, cut at a word where one is near."""
    if len(text) <= limit and text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    line = " ".join(printable(text.lstrip()[: limit * 8]).split())
    if len(line) <= limit:
        return line
    cut = line.rfind(" ", limit * 2 // 3, limit)
    return line[: cut if cut > 0 else limit - 1].rstrip(" ,;:") + "…"


def distinct(items: Iterable[T]) -> tuple[T, ...]:
    """In their order, without repeats or empty ones."""
    return tuple(dict.fromkeys(filter(None, items)))


def first_few(names: Sequence[str], most: int) -> str:
    return ", ".join([*names[:most], "…"] if len(names) > most else names)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def estimate_tokens(text: str) -> int:
    """About four bytes of UTF-8 to a token, which also holds roughly for CJK text."""
    return -(-len(text.encode()) // 4)


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())
