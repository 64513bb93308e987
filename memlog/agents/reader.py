"""What the readers of transcripts share."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

from msgspec.structs import replace

from memlog import jsonl
from memlog.events import Body, ContextCompacted, Event, SessionContinued, SessionNamed, Via
from memlog.jsonl import Json, Tally

PRIVATE_TAG = re.compile(rb"(?i)<private(?![\w-])")


@dataclass
class Cursor:
    """Where in a transcript to start. The reader moves it to where a later read can resume."""

    offset: int = 0
    folder: str = ""  # in which the session started, once known
    since: int = 0  # a reader may leave out the sessions that ended before this time
    version: str = ""  # of the client, once known
    edits_reported: bool = False  # the client's bookkeeping says that files were changed


# A reader doesn't know what the log holds. The gate turns these two into events that name it.


class Rewound(Body, frozen=True):
    """The session's work was taken back: from that time, or that event, up to this one."""

    since: int = 0
    first: str = ""


class Mistakable(Body, frozen=True):
    """No message, though a hook or an earlier release may have stored it as one."""

    prompt: str = ""  # by which a hook's copy is known


def read_records(
    path: Path, start: int, tally: Tally, read: Callable[[Json, int], Iterable[Event]]
) -> Iterator[Event]:
    """`read` gets each record with its offset. One that makes no sense costs only itself."""
    for offset, line in jsonl.lines(path, start):
        try:
            yield from read(jsonl.parse_object(line), offset)
        except (ValueError, TypeError) as error:
            tally.reject(f"{path}, byte {offset}", error)


def first_records(path: Path, count: int = 20) -> Iterator[Json]:
    """Enough of a JSON or JSON Lines file to tell whose it is."""
    if path.suffix == ".json":  # one record, over many lines
        with suppress(ValueError):
            yield jsonl.parse_object(path.read_bytes())
    for _, line in islice(jsonl.lines(path), count):
        with suppress(ValueError):
            yield jsonl.parse_object(line)


def record_at(path: Path, offset: int = 0) -> Json:
    """Empty unless a whole record begins there."""
    with suppress(ValueError):
        for _, line in islice(jsonl.lines(path, offset), 1):
            return jsonl.parse_object(line)
    return {}


def beside(event: Event, name: str, body: Body) -> Event:
    """Another event of the same moment, whose key follows from that one's."""
    return replace(event, key=f"{event.key}/{name}", turn="", body=body)


def of_session(event: Event, name: str, body: Body) -> Event:
    """Something that holds for the event's session, and so has the same key wherever it is seen."""
    return replace(event, key=f"{event.agent}:{event.session}/{name}", turn="", body=body)


def continuing(event: Event, previous: str) -> list[Event]:
    """The link from this event's session to an earlier one, if `previous` names one."""
    is_link = previous not in ("", event.session)
    return [of_session(event, "continues", SessionContinued(previous))] if is_link else []


def naming(last: Event, name: str, *, by_user: bool = False) -> list[Event]:
    """Clients give a name no id, so it goes by the last event before it."""
    body = SessionNamed(name=name.strip(), by_user=by_user)
    return [beside(last, "renamed" if by_user else "named", body)] if body.name else []


def is_excerpt(name: str, transcript: Path) -> bool:
    """Until it has a better name, a client uses a prompt's start, which may end amid a secret."""
    start = json.dumps(name[:16], ensure_ascii=False).removesuffix('"').encode()
    return any(start in line for _, line in jsonl.lines(transcript))


def has_private_text(transcript: Path, end: int = -1) -> bool:
    """Before the offset `end`. A model's summary or title would retell it without the tags."""
    with suppress(OSError, ValueError):
        if transcript.is_file():
            before = takewhile(lambda line: line[0] != end, jsonl.lines(transcript))
            return any(PRIVATE_TAG.search(line) for _, line in before)
    return False


def compaction(summary: str, via: Via, transcript: Path, end: int = -1) -> ContextCompacted | None:
    is_kept = summary and not has_private_text(transcript, end)
    return ContextCompacted(inputs=(), text=summary, via=via) if is_kept else None
