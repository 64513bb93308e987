"""Finding private keys in PEM armour: whole, escaped, in a diff, or with either end missing."""

import re
from collections.abc import Iterator

from memlog.capture.redaction.markers import Span

_ARMOUR = r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_BREAK = r"(?:\\{1,4}[nr]|[\r\n])"
_FIRST_LINE = rf"(?s).{{0,250}}?[A-Za-z0-9+/]{{40}}|{_BREAK}+[ +-]*+[A-Za-z0-9+/=]{{4}}"
_FULL_LINE = r"(?s).{0,120}?[A-Za-z0-9+/=]{40,}"  # after a diff's sign, a quote or a file's name
_SHORT_LINE = rf"{_BREAK}{{1,2}}[ +-]{{0,20}}[A-Za-z0-9+/=]+(?![^\r\n\\\"'])"
_LONGEST_KEY = 20_000


def key_blocks(text: str) -> Iterator[Span]:
    """Armour with no key beside it, as in code that parses keys, stays."""
    done = 0
    armours = re.finditer(_ARMOUR, text)
    following = next(armours, None)
    while armour := following:
        following = next(armours, None)
        if armour.end() <= done:
            continue
        if armour[1] == "END":
            backwards = text[max(done, armour.start() - _LONGEST_KEY) : armour.start()][::-1]
            if length := _length_of_lines(backwards):
                yield Span(armour.start() - length, armour.end(), "private-key")
            done = armour.end()
            continue
        done = armour.end()
        body = text[done : following.start() if following else None]
        if re.match(_FIRST_LINE, body[:300]):
            if following and following[1] == "END" and len(body) < _LONGEST_KEY:
                done = following.end()
            else:
                done += _length_of_lines(body)
            yield Span(armour.start(), done, "private-key")


def _length_of_lines(text: str) -> int:
    """How far the base64 at the start of `text` goes."""
    full_line, short_line, end = re.compile(_FULL_LINE), re.compile(_SHORT_LINE), 0
    while line := full_line.match(text, end) or short_line.match(text, end):
        end = line.end()
    return end
