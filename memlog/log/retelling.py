"""What a compaction retells: its session so far, and the sessions that this one carries on."""

from collections.abc import Iterable, Mapping

from memlog.events import ContextCompacted, Event, SessionContinued
from memlog.log.store import EventLog
from memlog.log.tombstones import BOOKKEEPING


def retold(log: EventLog, compaction: Event, new: Mapping[str, Event]) -> tuple[str, ...]:
    """Among the stored events and the `new`. An earlier compaction stands for those it retold."""
    links = _links_among((*log.of_type(SessionContinued), *new.values()))
    ends = {compaction.session: compaction.at} | _forerunners(links, compaction.session)
    keys = _stored_until(log, ends)
    keys.update(
        event.key
        for event in new.values()
        if event.at <= ends.get(event.session, -1) and event.body.tag() not in BOOKKEEPING
    )
    keys.discard(compaction.key)
    for earlier in (*log.events(kinds=[ContextCompacted], sessions=ends), *new.values()):
        if isinstance(earlier.body, ContextCompacted) and earlier.key in keys:
            keys.difference_update(earlier.body.inputs)
    return tuple(sorted(keys))


def _links_among(events: Iterable[Event]) -> dict[str, tuple[str, int]]:
    """By session, the one that it carries on, and since when."""
    return {
        e.session: (e.body.previous, e.at) for e in events if isinstance(e.body, SessionContinued)
    }


def _forerunners(links: Mapping[str, tuple[str, int]], session: str) -> dict[str, int]:
    """Each, with the time up to which it was carried on."""
    found: dict[str, int] = {}
    latest = session
    while latest in links:
        latest, at = links[latest]
        if latest == session or latest in found:
            break
        found[latest] = at
    return found


def _stored_until(log: EventLog, ends: Mapping[str, int]) -> set[str]:
    """The keys of what these sessions had done by those times."""
    rows = log.outlines(sessions=ends)
    return {row.key for row in rows if row.at <= ends[row.session] and row.type not in BOOKKEEPING}


def inherited(log: EventLog, hidden: Mapping[str, str]) -> list[str]:
    """The compactions of forks that retell these, but were stored before their parent was known."""
    links, sessions, found = _links_among(log.of_type(SessionContinued)), set(hidden.values()), []
    for row in log.outlines(kinds=[ContextCompacted], sessions=links, blank=False):
        ends = {
            each: at for each, at in _forerunners(links, row.session).items() if each in sessions
        }
        if row.key not in hidden and not _stored_until(log, ends).isdisjoint(hidden):
            found.append(row.key)
    return found
