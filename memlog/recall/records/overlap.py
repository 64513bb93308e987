"""Not saying a thing twice."""

import re

_WORD = re.compile(r"\w+")


def adds(text: str, *said: str) -> bool:
    """Whether much of it is in none of these."""
    words = set(_WORD.findall(text.casefold()))
    return len(words.difference(_WORD.findall(" ".join(said).casefold()))) * 3 > len(words)
