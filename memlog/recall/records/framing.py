"""The one way out to a model: recorded text as a record of the past, which poses as nothing."""

import re
import unicodedata

from memlog.text import one_line, printable

TAG = "memlog-context"

_BRACKET_AND_REST = re.compile(r"[<＜﹤]([^<＜﹤]*)")
# Any closing tag, and opening tags of the kinds that clients use. `Vec<T>` and `a < b` stay.
_TAG_LIKE = re.compile(r"\s*(?:/|memlog|system|antml)|[a-z]+[-_][\w-]+[\s>]", re.IGNORECASE)
_WITHOUT_WIDTH = ("Cf", "Mn", "Me")


def framed(*parts: str) -> str:
    """Whatever the parts hold, they can't end the frame."""
    return f"<{TAG}>\n" + without_tags("".join(f"{part}\n" for part in parts)) + f"</{TAG}>"


def inert(text: str, limit: int = 200) -> str:
    """One line with no tag in it. Put something before it, so that it can't open a heading."""
    return without_tags(one_line(text, limit))


def without_tags(text: str) -> str:
    """Printable too. Doing it twice changes nothing."""
    return _BRACKET_AND_REST.sub(_disarmed, printable(text))


def _disarmed(found: re.Match[str]) -> str:
    as_read = found[1]
    if not as_read.isascii():
        plain = unicodedata.normalize("NFKD", as_read)
        as_read = "".join(c for c in plain if unicodedata.category(c) not in _WITHOUT_WIDTH)
    return f"‹{found[1]}" if _TAG_LIKE.match(as_read) else found[0]
