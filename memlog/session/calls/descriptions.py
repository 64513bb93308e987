"""The text that a script hands to git or to a forge: a commit message, a pull request's body."""

import re

from memlog.patterns import regex
from memlog.shell import heredoc

_TRAILER = regex(r"^(?:[\w-]+-[Bb]y: |🤖|Generated with).*", re.MULTILINE)
_LONGEST = 2000


def written_for(command: re.Pattern[str], nth: int, script: str, argument: str) -> str:
    """The argument, unless it only stands for the here-document of that use of the command."""
    if argument and not argument.startswith("$"):
        return argument.strip()
    return heredoc("".join(command.split(script)[nth + 1 : nth + 2])).strip()


def without_trailers(body: str) -> str:
    return _TRAILER.sub("", body).strip()[:_LONGEST]
