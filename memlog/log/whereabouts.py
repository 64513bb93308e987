"""Where events happened. A session may move, so each event is asked for itself."""

from collections.abc import Callable
from contextlib import suppress

import msgspec

from memlog.events import Derived, EditUndone, MemoryRemembered, MemoryTouched, Place, Relocated
from memlog.log.hiding import copies_of
from memlog.log.rows import Row, body_class, to_place
from memlog.log.store import EventLog

_NOWHERE: frozenset[Place] = frozenset()


class _References(msgspec.Struct):
    inputs: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    edit: str = ""


class Whereabouts:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._sessions: set[str] = set()  # that have been read
        self._places: dict[str, frozenset[Place]] = {}

    def of(self, row: Row) -> frozenset[Place]:
        """Its own place and those of what it draws on; failing both, where its session then was."""
        self._read(row.session)
        return self._places.get(row.key, _NOWHERE)

    def is_within(self, row: Row, wanted: Callable[[Place], bool]) -> bool:
        """Whether it tells of those places and no others, and so may be given away with them."""
        return bool(places := self.of(row)) and all(map(wanted, places))

    def _read(self, session: str) -> None:
        if session in self._sessions:
            return
        self._sessions.add(session)
        rows = sorted(self._log.outlines(sessions=[session]), key=lambda row: (row.at, row.key))
        moved, sources = self._moved(session), self._sources(session)
        own = {row.key: to_place(row.place) for row in rows if row.place} | moved
        self._places |= {key: frozenset([place]) for key, place in own.items()}
        for other in self._log.outlines(keys=set().union(*sources.values()) - own.keys()):
            self._read(other.session)

        latest = next((self._places[row.key] for row in rows if row.key in own), _NOWHERE)
        for row in rows:
            drawn_on = sources.get(row.key, set())
            places = _NOWHERE.union(*(self._places.get(key, ()) for key in drawn_on))
            if row.key in own and drawn_on.isdisjoint(moved):
                latest = self._places[row.key]
                places |= latest
            self._places[row.key] = places or (latest if _follows_session(row) else _NOWHERE)

    def _moved(self, session: str) -> dict[str, Place]:
        moved: dict[str, Place] = {}
        for event in sorted(self._log.of_type(Relocated, session=session), key=lambda e: e.order):
            if event.place:
                keys = set(event.body.keys)
                moved |= dict.fromkeys(keys | copies_of(self._log, session, keys), event.place)
        return moved

    def _sources(self, session: str) -> dict[str, set[str]]:
        sources = {}
        kinds = Derived, MemoryTouched, EditUndone
        for row in self._log.rows(kinds=kinds, sessions=[session], blank=False):
            with suppress(msgspec.DecodeError):
                named = msgspec.json.decode(row.payload or "", type=_References)
                sources[row.key] = {*named.inputs, *named.keys, named.edit} - {""}
        return sources


def is_about_a_memory(row: Row) -> bool:
    return issubclass(body_class(row.type) or object, MemoryRemembered | MemoryTouched)


def _follows_session(row: Row) -> bool:
    """A memory with no place is global, whichever session wrote it."""
    return bool(row.session) and not is_about_a_memory(row)
