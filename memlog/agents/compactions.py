"""Noticing that a client has dropped the context, where no hook says so."""

import re
from contextlib import suppress
from pathlib import Path

_looked_until: dict[Path, int] = {}  # by transcript, for as long as the worker lives


def has_happened(sign: re.Pattern[bytes], transcript: Path) -> bool:
    """Since the last look, so only what a step or two have added is read."""
    with suppress(OSError, ValueError):
        size = transcript.stat().st_size
        start, _looked_until[transcript] = _looked_until.get(transcript, size), size
        if start < size:
            with transcript.open("rb") as file:
                file.seek(start)
                return bool(sign.search(file.read(size - start)))
    return False
