"""What a compaction or a made-up name retells: its session so far, and those that it carries on."""

from collections.abc import Iterable, Mapping

from memlog.events import ContextCompacted, Event, Message, SessionContinued, SessionNamed
from memlog.log.store import EventLog
from memlog.log.tombstones import BOOKKEEPING


def retold(log: EventLog, retelling: Event, new: Mapping[str, Event]) -> tuple[str, ...]:
    """Among the stored events and the `new`. An earlier compaction stands for those it retold."""
    links = _links_among((*log.of_type(SessionContinued), *new.values()))
    ends = {retelling.session: retelling.at} | _forerunners(links, retelling.session)
    keys = _stored_until(log, ends)
    keys.update(
        event.key
        for event in new.values()
        if event.at <= ends.get(event.session, -1) and event.body.tag() not in BOOKKEEPING
    )
    keys.discard(retelling.key)
    if isinstance(retelling.body, SessionNamed):  # which goes by the talk alone
        talk = {event.key for event in new.values() if isinstance(event.body, Message)}
        keys &= talk | {row.key for row in log.outlines(kinds=[Message], sessions=ends)}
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
    """What retells these in a fork, but was stored before its parent was known."""
    links, sessions, found = _links_among(log.of_type(SessionContinued)), set(hidden.values()), []
    for event in log.events(kinds=[ContextCompacted, SessionNamed], sessions=links):
        if getattr(event.body, "by_user", False):
            continue
        ends = {
            each: at for each, at in _forerunners(links, event.session).items() if each in sessions
        }
        if event.key not in hidden and not _stored_until(log, ends).isdisjoint(hidden):
            found.append(event.key)
    return found
