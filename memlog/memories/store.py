"""`MemoryStore`: claw's interface, on the event log."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import msgspec
from msgspec.structs import replace

from memlog import access, locks
from memlog.capture.gate import Gate
from memlog.capture.redaction.screening import screen
from memlog.curation.edits import editing
from memlog.curation.forgetting import still_hidden
from memlog.errors import FAILURES, MemlogError
from memlog.events import (
    MemoryRecalled,
    MemoryRemembered,
    MemoryRemoved,
    MemoryRestored,
    Restored,
    new_event,
)
from memlog.events.memories import CATEGORIES
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.memories import queries
from memlog.memories.destinations import destination_of
from memlog.memories.entries import MemoryEntry, MemoryStoreError, to_entry
from memlog.memories.hidden import Hidden, hidden_memories
from memlog.memories.history import Revision, changes, require_one_project, value_keys
from memlog.memories.location import home_at
from memlog.projections.tables.memories import MemoryHistory, histories, in_force, matching

T = TypeVar("T")

_PATIENCE = 2.0  # seconds for which a recall waits to be counted


class MemoryStore:
    """Needs no worker. As a filter, `project` is None for any project and "" for global only."""

    def __init__(self, db_path: Path | str | None = None) -> None:
        with _explained():
            self.home = home_at(Path(db_path)) if db_path else Home()
        self.db_path = Path(db_path or self.home.tables)
        self._folder = ""
        self._tidies = False  # a program's keys, tags and values are kept as it gives them

    @classmethod
    def in_home(cls, home: Home, folder: str = "") -> Self:
        """For what a person or an agent types: names are trimmed, and a blank value is refused.

        Paths count from `folder`, and a `recall` that names no project prefers its project.
        """
        store = cls()
        store._tidies = True
        store.home, store.db_path, store._folder = home, home.tables, folder
        return store

    def remember(
        self,
        key: str,
        value: str,
        category: str = "fact",
        tags: list[str] | None = None,
        project: str = "",
        *,
        author: Literal["user", "agent"] = "user",
    ) -> MemoryEntry:
        """Returns the memory as it was stored, which is without any secret."""
        if category not in CATEGORIES:
            raise MemoryStoreError(f"Invalid category: {category}")
        fields = {"name": key, "value": value, "category": str(category), "tags": tags or ()}
        with self._writing() as (gate, db):
            asked = msgspec.convert(fields | {"author": author}, MemoryRemembered)
            memory = screen(self._tidied(db, gate.log, asked), gate.redactor)
            if not memory.name.strip():
                raise MemoryStoreError("The key is empty. Give the memory a name.")
            place = destination_of(db, project or "", self._folder).place
            replaced = [] if place else self._matching(db, category, "", memory.name)
            if author == "agent" and any(row["author"] == "user" for row in replaced):
                raise MemoryStoreError(f"{key} is the user's, for all projects. Tell the user.")
            gate.record(new_event(memory, place=place))
        stored = self._entries(lambda db: self._matching(db, category, project or "", memory.name))
        if not stored:
            raise MemoryStoreError(f"{memory.name} was forgotten at once. Remember it again.")
        return stored[0]

    def recall(
        self, key: str, category: str | None = None, project: str | None = None
    ) -> MemoryEntry | None:
        """A project's own value, or else the global one. Counts as an access, if it can write."""

        def find(db: sqlite3.Connection) -> sqlite3.Row | None:
            preferred = self._project_id(db, self._folder if project is None else project) or ""
            rows = matching(db, key=key, category=category)
            if self._tidies and not rows:
                rows = matching(db, key=key.strip(), category=category)
            if project is not None:
                rows = [row for row in rows if row["project_id"] in (preferred, "")]
            return queries.best(rows, preferred)

        if not (found := self._read(find)):
            return None
        with (
            suppress(*FAILURES),
            locks.waiting_at_most(_PATIENCE),
            access.writing(self.home) as gate,
        ):
            gate.record(new_event(MemoryRecalled(keys=(found["event_key"],))))
        now = self._entries(
            lambda db: [row for row in matching(db, key=found["key"]) if row["id"] == found["id"]]
        )
        return now[0] if now else to_entry(found)

    def search(
        self, query: str, category: str | None = None, project: str | None = None, limit: int = 20
    ) -> list[MemoryEntry]:
        """Memories with `query` in their key or value, in any case."""
        sought = query.casefold()
        found = [
            entry
            for entry in self.list_memories(category, project, limit=-1)
            if sought in entry.key.casefold() or sought in entry.value.casefold()
        ]
        return first(found, limit)

    def list_memories(
        self, category: str | None = None, project: str | None = None, limit: int = 50
    ) -> list[MemoryEntry]:
        """The most recently used first."""
        return self._entries(lambda db: first(self._matching(db, category, project), limit))

    def in_force(self, project: str) -> list[MemoryEntry]:
        """The project's memories, and the global ones that it doesn't override."""
        return self._entries(
            lambda db: in_force(db, destination_of(db, project, self._folder).project_id)
        )

    def forget(self, key: str, category: str | None = None, project: str | None = None) -> bool:
        """Raises MemoryStoreError, naming the candidates, if the key is in several projects."""
        with self._writing() as (gate, db):
            found = self._histories(db, gate.log, key, category, project)
            held = [history for history in found if not history.removed]
            require_one_project(held)
            _remove(gate, held, "forgotten")
        return bool(held)

    def unused(self, days: float = 90, *, category: str | None = None) -> list[MemoryEntry]:
        """What `decay` would remove."""
        return self._entries(lambda db: queries.unused(db, days, category))

    def decay(self, days: float = 90, *, category: str | None = None) -> int:
        """Remove what has not been used for so long. Preferences go only if named as `category`."""
        with self._writing() as (gate, db):
            rows = queries.unused(db, days, category)
            ids, keys = {row["id"] for row in rows}, {row["key"] for row in rows}
            named = (history for key in keys for history in histories(db, gate.log, key))
            stale = [history for history in named if history.id in ids]
            _remove(gate, stale, "decayed")
        return len(stale)

    def restore(self, key: str, category: str | None = None, project: str | None = None) -> bool:
        """Bring back a memory that decayed or was forgotten, by its key or by its id."""
        with self._writing() as (gate, db):
            found = self._histories(db, gate.log, key, category, project)
            gone = [history for history in found if history.removed]
            hidden = self._hidden(db, gate.log, key, category, project, found)
            require_one_project([*gone, *hidden])
            gate.record(*(new_event(MemoryRestored(keys=value_keys(g))) for g in gone))
            if hidden:
                tombstones = tuple(each.tombstone for each in hidden)
                gate.record(new_event(Restored(tombstones)))
                if why := still_hidden(gate.log, list(gate.log.events(keys=tombstones))):
                    raise MemoryStoreError(why)
        return bool(gone or hidden)

    def history(
        self, key: str, category: str | None = None, project: str | None = None
    ) -> list[Revision]:
        """Every value that the key has had, and its removals, oldest first."""

        def read(db: sqlite3.Connection) -> list[Revision]:
            with EventLog(self.home) as log:
                return changes(self._histories(db, log, key, category, project))

        return self._read(read)

    def stats(self) -> dict[str, Any]:
        return self._read(queries.statistics)

    def _tidied(
        self, db: sqlite3.Connection, log: EventLog, memory: MemoryRemembered
    ) -> MemoryRemembered:
        if not self._tidies:
            return memory
        if not memory.value.strip():
            raise MemoryStoreError("The value is empty. Say what to remember.")
        tags = tuple(filter(None, map(str.strip, memory.tags)))
        return replace(memory, name=self._spelling(db, log, memory.name), tags=tags)

    def _spelling(self, db: sqlite3.Connection, log: EventLog, key: str) -> str:
        """A typed key has no spaces round it, unless a memory was stored with them."""
        has_spaces = self._tidies and key != key.strip()
        return key.strip() if has_spaces and not histories(db, log, key) else key

    def _project_id(self, db: sqlite3.Connection, project: str | None) -> str | None:
        return None if project is None else destination_of(db, project, self._folder).project_id

    def _matching(
        self,
        db: sqlite3.Connection,
        category: str | None,
        project: str | None,
        key: str | None = None,
    ) -> list[sqlite3.Row]:
        project_id = self._project_id(db, project)
        return matching(db, key=key, category=category, project_id=project_id)

    def _histories(
        self,
        db: sqlite3.Connection,
        log: EventLog,
        key: str,
        category: str | None,
        project: str | None,
    ) -> list[MemoryHistory]:
        project_id = self._project_id(db, project)
        return [
            history
            for history in histories(db, log, self._spelling(db, log, key))
            if category in (None, "", history.memory.category)
            and project_id in (None, history.project_id)
        ]

    def _hidden(
        self,
        db: sqlite3.Connection,
        log: EventLog,
        key: str,
        category: str | None,
        project: str | None,
        successors: list[MemoryHistory],
    ) -> list[Hidden]:
        wanted = None if project is None else destination_of(db, project, self._folder)
        taken = {(each.memory.category, each.project_id) for each in successors}
        return [
            each
            for each in hidden_memories(db, log, key)
            if category in (None, "", each.memory.category)
            and (not wanted or each.project_id == wanted.project_id or each.place == wanted.place)
            and (each.memory.category, each.project_id) not in taken
        ]

    def _entries(
        self, select: Callable[[sqlite3.Connection], list[sqlite3.Row]]
    ) -> list[MemoryEntry]:
        return [to_entry(row) for row in self._read(select)]

    def _read(self, read: Callable[[sqlite3.Connection], T]) -> T:
        with _explained():
            return access.read(self.home.create(), read)

    @contextmanager
    def _writing(self) -> Iterator[tuple[Gate, sqlite3.Connection]]:
        with _explained(), editing(self.home) as (gate, db):
            yield gate, db


def first(items: list[T], limit: int) -> list[T]:
    """As in SQL, a negative limit is none."""
    return items if limit < 0 else items[:limit]


def _remove(gate: Gate, held: list[MemoryHistory], reason: Literal["forgotten", "decayed"]) -> None:
    gate.record(*(new_event(MemoryRemoved(keys=value_keys(h), reason=reason)) for h in held))


@contextmanager
def _explained() -> Iterator[None]:
    """Callers have one exception to catch."""
    try:
        yield
    except MemoryStoreError:
        raise
    except MemlogError as error:
        raise MemoryStoreError(str(error)) from error
    except (msgspec.ValidationError, UnicodeError) as error:
        raise MemoryStoreError(f"A memory is made of text: {error}") from error
