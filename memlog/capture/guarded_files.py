"""What only the disk can tell of a call.

Its file may be a link to a sensitive one, or its lines from the middle of a `<private>` block.
"""

import os
import stat
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from memlog.capture.call_paths import paths_of
from memlog.capture.redaction.private_text import without_private
from memlog.capture.redaction.sensitive_files import WITHHELD, is_sensitive
from memlog.events import Event, ToolCalled

_LARGEST = 1 << 20  # bytes of a file that is looked through
_TELLING = 8  # characters of a line, below which it might come from anywhere


def without_guarded_files(event: Event) -> Event:
    if not isinstance(call := event.body, ToolCalled) or not (call.output or call.edits):
        return event
    is_here = event.place and os.path.isdir(event.place.path)
    if not (is_here and any(_gives_away(call, path) for path in paths_of(event))):
        return event
    edits = tuple(replace(edit, diff=WITHHELD) for edit in call.edits)
    return replace(event, body=replace(call, output=call.output and WITHHELD, edits=edits))


def _gives_away(call: ToolCalled, path: str) -> bool:
    with suppress(OSError):
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return False
        if os.path.islink(path) and is_sensitive(os.path.realpath(path)):
            return True
        if status.st_size <= _LARGEST and (lines := _private_lines(path, status.st_mtime_ns)):
            texts = (call.output, *(edit.diff for edit in call.edits))
            shown = "\n".join(without_private(text, excerpt=True) for text in texts)
            return any(line in shown for line in lines)
    return False


@lru_cache(maxsize=1024)
def _private_lines(path: str, _version: int) -> frozenset[str]:
    data = Path(path).read_bytes() if os.path.getsize(path) else b""  # those in /proc may block
    if b"</private" not in data.lower():
        return frozenset()
    text = data.decode(errors="replace")
    public, lines = without_private(text), map(str.strip, text.splitlines())
    return frozenset(line for line in lines if len(line) >= _TELLING and line not in public)
