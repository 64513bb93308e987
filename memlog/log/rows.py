"""An event as it is stored, and the way back from there."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from memlog.events import Body, Event, Place
from memlog.events.curation import correction_from_version_1


class Row(NamedTuple):
    """Also holds what this version can't decode, so that it is kept and passed on."""

    seq: int
    key: str
    type: str
    version: int
    at: int
    agent: str
    origin: str
    session: str
    turn: str
    place: str | None
    payload: str | None  # None once purged, or when it was withheld from the start

    def blank(self) -> "Row":
        """All that is needed to recognise a later copy, and nothing more."""
        return self._replace(place=None, payload=None)


Payload = dict[str, Any]

# (type, version) -> the function that turns such a payload into one of the next version.
UPCASTERS: dict[tuple[str, int], Callable[[Payload], Payload]] = {
    ("record_corrected", 1): correction_from_version_1
}


def bodies(base: type[Body] = Body) -> Iterator[type[Body]]:
    """Every stored type that is a kind of `base`."""
    if base.__struct_config__.tag:
        yield base
    for subclass in base.__subclasses__():
        yield from bodies(subclass)


@lru_cache
def body_class(tag: str) -> type[Body] | None:
    return next((body for body in bodies() if body.tag() == tag), None)


def declared_as(row: Row) -> type[Body] | None:
    """The class that describes its payload as it is stored, if this version has one."""
    kind = body_class(row.type)
    return kind if kind and kind.version == row.version else None


def to_row(event: Event) -> Row:
    body = event.body
    place = msgspec.json.encode(event.place).decode() if event.place else None
    return Row(
        *(event.seq, event.key, body.tag(), body.version, event.at, event.agent, event.origin),
        *(event.session, event.turn, place, msgspec.json.encode(body).decode()),
    )


def to_event(row: Row) -> Event | None:
    """None for a blank row, or a type or version from the future. Raises msgspec.DecodeError."""
    kind = body_class(row.type)
    if row.payload is None or kind is None or row.version > kind.version:
        return None
    if row.version == kind.version:
        body = msgspec.json.decode(row.payload, type=kind)
    else:
        payload = msgspec.json.decode(row.payload)
        for version in range(row.version, kind.version):
            payload = UPCASTERS[row.type, version](payload)
        body = msgspec.convert(payload, kind)
    return Event(
        seq=row.seq,
        key=row.key,
        at=row.at,
        agent=row.agent,
        origin=row.origin,
        session=row.session,
        turn=row.turn,
        place=to_place(row.place) if row.place else None,
        body=body,
    )


@lru_cache(maxsize=1024)
def to_place(stored: str) -> Place:
    return msgspec.json.decode(stored, type=Place)
