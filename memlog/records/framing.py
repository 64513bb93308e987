"""Handing recorded text to a model as a record of the past, which can't pose as anything else."""

import re

from memlog.text import one_line

TAG = "memlog-context"

# Any closing tag, and opening tags of the kinds that clients use. `Vec<T>` and `a < b` stay.
_TAG_LIKE = re.compile(r"<(?=\s*/|\s*(?:memlog|system|antml)|[a-z]+[-_][\w-]+[\s>])", re.IGNORECASE)


def inert(text: str, limit: int = 200) -> str:
    """One line with no tag in it. Put something before it, so that it can't open a heading."""
    return without_tags(one_line(text, limit))


def without_tags(text: str) -> str:
    return _TAG_LIKE.sub("‹", text)


def framed(*parts: str) -> str:
    return "\n".join((f"<{TAG}>", *parts, f"</{TAG}>"))
