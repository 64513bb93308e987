"""Everything that goes when something is forgotten."""

from collections import defaultdict

from memlog.database import IN_LIST, as_list
from memlog.events import Derived, Message
from memlog.log.rows import bodies
from memlog.log.store import EventLog
from memlog.log.tombstones import BOOKKEEPING, Tombstones, inputs_of


def hidden_now(log: EventLog) -> dict[str, str]:
    """By all the tombstones that are in force."""
    return hidden_events(log, log.tombstones().in_force)


def hidden_events(log: EventLog, tombstones: Tombstones) -> dict[str, str]:
    """The session of each event, by key, that is covered, is a copy of one, or drew on one."""
    if not tombstones:
        return {}
    select = "SELECT key, session FROM events WHERE"
    hidden = dict(log.query(f"{select} key {IN_LIST}", as_list(tombstones.keys)))
    hidden.update(log.query(f"{select} session {IN_LIST}", as_list(tombstones.sessions)))
    for span in tombstones.spans:
        sql = f"{select} at BETWEEN ? AND ? AND type NOT {IN_LIST}"
        hidden.update(log.query(sql, *span, as_list(BOOKKEEPING)))
    for session in set(hidden.values()) - tombstones.sessions - {""}:
        hidden.update(dict.fromkeys(_copies(log, session, hidden), session))
    return hidden | _derived(log, {*hidden, *tombstones.keys})


def _copies(log: EventLog, session: str, hidden: dict[str, str]) -> list[str]:
    """The same message as another source saw it."""
    alike = defaultdict(list)
    for event in log.of_type(Message, session=session):
        assert isinstance(event.body, Message)
        alike[type(event.body), event.body.wording].append((event.key, event.body.via, event.turn))
    return [
        key
        for group in alike.values()
        for gone, gone_via, gone_turn in group
        if gone in hidden
        for key, via, turn in group
        if via != gone_via and (turn == gone_turn or not (turn and gone_turn))
    ]


def _derived(log: EventLog, gone: set[str]) -> dict[str, str]:
    """What drew on `gone`, however indirectly."""
    dependants = defaultdict(list)
    for row in log.rows(f"type {IN_LIST}", as_list(body.tag() for body in bodies(Derived))):
        for key in inputs_of(row):
            dependants[key].append((row.key, row.session))
    found: dict[str, str] = {}
    frontier = list(gone)
    while frontier:
        for key, session in dependants.pop(frontier.pop(), ()):
            found[key] = session
            frontier.append(key)
    return found
