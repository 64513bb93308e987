"""JSON as agents write it: perhaps with a byte order mark, a torn line or half a character."""

import codecs
import errno
import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from memlog.text import from_system, one_line

Json = dict[str, Any]

_BUFFER = 1 << 17  # lines are long, and one that outgrows the buffer is read in pieces
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Tally:
    """What reading a source came to."""

    files: int = 0
    events: int = 0
    new: int = 0
    ignored: int = 0  # bookkeeping, and types of record that we don't know
    unknown_records: dict[str, int] = field(default_factory=dict)  # the latter, by their kind
    unknown_files: list[str] = field(default_factory=list)
    unreadable: int = 0
    errors: list[str] = field(default_factory=list)  # the first few causes
    warnings: list[str] = field(default_factory=list)  # that a client's format may have changed

    def skip(self, client: str, kind: str, *, is_known: bool = False) -> None:
        """Count a record that gives no event."""
        self.ignored += 1
        if not is_known:
            kind = one_line(f"{client}: {kind or 'no type'}", 80)
            self.unknown_records[kind] = self.unknown_records.get(kind, 0) + 1

    def reject(self, where: object, cause: object) -> None:
        self.unreadable += 1
        if len(self.errors) < 5:
            self.errors.append(one_line(f"{from_system(str(where))}: {cause}", 400))


def parse_object(data: bytes) -> Json:
    """Raises ValueError."""
    try:
        try:
            value = msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8))
        except ValueError:
            # JavaScript cuts strings inside a surrogate pair, which only the standard parser takes.
            lenient = json.loads(data.decode("utf-8-sig", "replace"))
            value = json.loads(_SURROGATE.sub("\ufffd", json.dumps(lenient, ensure_ascii=False)))
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


def read_object(path: Path) -> Json:
    """Empty if the file is missing or holds something else."""
    with suppress(OSError, ValueError):
        return parse_object(path.read_bytes())
    return {}


def lines(path: Path, offset: int = 0) -> Iterator[tuple[int, bytes]]:
    """Each line that isn't blank, with the offset at which it starts."""
    with _opened(path) as file:
        file.seek(offset)
        for line in file:
            if content := line.removeprefix(codecs.BOM_UTF8).strip():
                yield offset, content
            offset += len(line)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO | io.BufferedIOBase]:
    if path.suffix != ".zst":
        with path.open("rb", buffering=_BUFFER) as file:
            yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(path) as unpacked:
            yield unpacked
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(errno.EIO, f"it can't be unpacked ({error})") from None


def text_in(record: Any, *path: str) -> str:
    """The string at `path`, or "" where the record has another shape."""
    try:
        for name in path:
            record = record.get(name)
    except AttributeError:
        return ""
    return record if type(record) is str else ""


def object_in(record: Any, name: str) -> Json:
    """Empty where the record has another shape."""
    found = record.get(name) if isinstance(record, dict) else None
    return found if isinstance(found, dict) else {}


def objects_in(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: Any) -> str:
    """A string, or the text parts of a list of content blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(text for block in objects_in(content) if (text := text_in(block, "text")))
