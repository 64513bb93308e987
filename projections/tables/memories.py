"""`memories`: each is the outcome of all the events about its name, taken in order."""

import sqlite3
from dataclasses import dataclass
from operator import attrgetter

from memlog import clock
from memlog.events import (
    Event,
    MemoryRecalled,
    MemoryRemembered,
    MemoryRemoved,
    MemoryRestored,
    MemoryTouched,
)
from memlog.log.store import EventLog
from memlog.projections.tables import rows
from memlog.projections.tables.projects import project_at


@dataclass
class MemoryHistory:
    """All that has happened to one memory, and where that leaves it."""

    project_id: str
    project: str
    events: list[Event]  # its whole history
    current: Event  # the one that gave its value
    id: int
    created: int
    accessed: int
    access_count: int
    removed: str = ""  # the reason

    @property
    def memory(self) -> MemoryRemembered:
        assert isinstance(self.current.body, MemoryRemembered)
        return self.current.body

    def apply(self, event: Event) -> None:
        self.events.append(event)
        match event.body:
            case MemoryRemoved(reason=reason):
                self.removed = reason
                return
            case MemoryRemembered(accessed_at=accessed, access_count=count):
                if self.removed:
                    self.id, self.created, self.access_count = event.seq, event.at, -1
                self.id = min(self.id, event.seq)
                self.current, self.removed = event, ""
                self.access_count += 1 + count
                self.accessed = max(self.accessed, accessed)
            case MemoryRestored():
                self.removed = ""
            case MemoryRecalled():
                self.access_count += 1
        self.accessed = max(self.accessed, event.at)


def matching(
    db: sqlite3.Connection,
    *,
    key: str | None = None,
    category: str | None = None,
    project_id: str | None = None,
) -> list[sqlite3.Row]:
    """The most recently used first. A filter that is None lets all pass."""
    filters = {"key": key, "category": category or None, "project_id": project_id}
    given = {column: value for column, value in filters.items() if value is not None}
    where = " AND ".join(f"{column} = :{column}" for column in given) or "true"
    sql = f"SELECT * FROM memories WHERE {where} ORDER BY accessed DESC, id DESC"
    return db.execute(sql, given).fetchall()


def in_force(db: sqlite3.Connection, project_id: str) -> list[sqlite3.Row]:
    """A project's memories and the global ones that it doesn't override, as an agent can't."""
    own = matching(db, project_id=project_id)
    authors = {(row["key"], row["category"]): row["author"] for row in own}
    inherited = [
        row
        for row in matching(db, project_id="")
        if authors.get((row["key"], row["category"])) not in ("user", row["author"])
    ]
    return sorted(own + inherited, key=lambda row: -row["accessed"])


def note(db: sqlite3.Connection, log: EventLog, event: Event) -> set[str]:
    """Returns the names of the memories that it is about."""
    if isinstance(event.body, MemoryRemembered):
        place = rows.as_json(event.place) if event.place else None
        rows.insert(db, "memory_events", [(event.body.name, True, event.seq, event.key, place)])
        return {event.body.name}
    keys = event.body.keys if isinstance(event.body, MemoryTouched) else ()
    rows.insert(db, "memory_events", ((key, False, event.seq, event.key, None) for key in keys))
    given = (earlier.body for earlier in log.events(keys=keys))
    return {body.name for body in given if isinstance(body, MemoryRemembered)}


def write(db: sqlite3.Connection, log: EventLog, name: str) -> list[rows.Values]:
    """Returns the rows that came or went."""
    kept = rows.as_rows(
        "memories",
        (history for history in histories(db, log, name) if not history.removed),
        category=attrgetter("memory.category"),
        key=attrgetter("memory.name"),
        value=attrgetter("memory.value"),
        tags=attrgetter("memory.tags"),
        author=attrgetter("memory.author"),
        agent=attrgetter("current.agent"),
        event_key=attrgetter("current.key"),
        at=attrgetter("current.at"),
        created_at=lambda history: clock.to_iso(history.created),
        accessed_at=lambda history: clock.to_iso(history.accessed),
    )
    return rows.replace_rows(db, "memories", "key = ?", (name,), kept)


def histories(db: sqlite3.Connection, log: EventLog, name: str) -> list[MemoryHistory]:
    """Every memory that has had this name: one for each category and project."""
    seqs = db.execute(
        """WITH given AS (SELECT seq, key FROM memory_events WHERE subject = ? AND gives_value = 1)
           SELECT seq FROM given UNION SELECT e.seq FROM given
           JOIN memory_events e ON e.subject = given.key AND e.gives_value = 0""",
        (name,),
    )
    found: dict[tuple[str, str], MemoryHistory] = {}
    by_key: dict[str, MemoryHistory] = {}
    for event in sorted(log.events(seqs=[seq for (seq,) in seqs]), key=lambda event: event.order):
        if isinstance(event.body, MemoryRemembered):
            project_id, project = project_at(db, event.place)
            empty = MemoryHistory(project_id, project, [], event, event.seq, event.at, 0, -1)
            by_key[event.key] = found.setdefault((event.body.category, project_id), empty)
            by_key[event.key].apply(event)
        elif isinstance(event.body, MemoryTouched):
            for history in {
                id(by_key[key]): by_key[key] for key in event.body.keys if key in by_key
            }.values():
                history.apply(event)
    return list(found.values())
