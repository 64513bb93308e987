"""The log as JSON Lines: a header, then one line for each row, whether or not we can read it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from memlog import clock
from memlog.errors import MemlogError
from memlog.log.rows import Row, to_place
from memlog.text import printable_json

FORMAT = 1  # of the lines, which is not that of the log's file
CHANGED = (
    f'an export must be UTF-8, with {{"memlog_export":{FORMAT}}} as its first line and then one '
    "event on each line. Use the file as `memlog export` printed it"
)
_NULL = Raw(b"null")


class Header(Struct):
    memlog_export: int


class Line(Struct):
    seq: Annotated[int, Meta(ge=0, le=2**53)]
    key: Annotated[str, Meta(min_length=1)]
    type: str
    version: Annotated[int, Meta(ge=1, le=2**31)]
    at: Annotated[int, Meta(ge=0, le=clock.LATEST)]
    agent: str
    origin: str
    session: str = ""
    turn: str = ""
    place: Raw = _NULL
    payload: Raw = _NULL


def export_lines(rows: Iterable[Row]) -> Iterator[bytes]:
    yield msgspec.json.encode(Header(FORMAT)) + b"\n"
    for row in rows:
        yield printable_json(msgspec.json.encode(to_line(row))) + b"\n"


def to_line(row: Row) -> Line:
    place, payload = (Raw(text.encode()) if text else _NULL for text in (row.place, row.payload))
    return Line(*row[:-2], place, payload)


def from_line(line: bytes) -> Row:
    """Raises ValueError."""
    parsed = msgspec.json.decode(line, type=Line)
    place, payload = (_compact(raw) for raw in (parsed.place, parsed.payload))
    if place:
        to_place(place)
    return Row._make((*msgspec.structs.astuple(parsed)[:-2], place, payload))


def is_header(line: bytes) -> bool:
    try:
        header = msgspec.json.decode(line, type=Header)
    except (ValueError, RecursionError):
        return False
    if header.memlog_export > FORMAT:
        raise MemlogError("This export was written by a newer memlog. Upgrade memlog.")
    return True


def resembles(path: Path) -> bool:
    """Whether it was an export, before an editor or a shell saved it in another form."""
    with path.open("rb") as file:
        start = file.read(4096).replace(b"\0", b"")
    return b'"memlog_export"' in start or all(b'"%b"' % f.encode() in start for f in Row._fields)


def _compact(raw: Raw) -> str | None:
    """As the log stores JSON, even if a tool such as jq has rewritten the export."""
    value = msgspec.json.decode(raw)
    return None if value is None else msgspec.json.encode(value).decode()
