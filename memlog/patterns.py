"""Regular expressions that cost nothing until they are used.

Compiling all that read tool output takes longer than all else that a hook's answer needs, and
most processes use few or none.
"""

import re
from typing import cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        """Called once for each method, which is then found on the instance."""
        setattr(self, name, found := getattr(re.compile(self._source, self._flags), name))
        return found


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast(re.Pattern[str], _Lazy(source, flags))
