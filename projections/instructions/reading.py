"""The `instructions` table, read."""

import json
import sqlite3
from typing import Literal

from msgspec import Struct

from memlog import clock
from memlog.events.instructions import Verdict
from memlog.text import counted


class Instruction(Struct, frozen=True, kw_only=True):
    id: str
    text: str
    sessions: int
    source_ids: list[str]
    last_at: int
    status: Literal["learned", "retired"] | Verdict
    said: str  # the person's words, which `text` is too unless it was reworded
    prompt_id: int  # where they stand
    judged_by: str  # the key of the event that kept, reworded or dismissed it

    @property
    def stands(self) -> bool:
        return self.status not in ("dismissed", "retired")

    @property
    def how_often(self) -> str:
        if self.sessions == 1:
            return clock.age(self.last_at)
        return f"in {counted(self.sessions, 'session')}, last {clock.age(self.last_at)}"


def instructions_of(db: sqlite3.Connection, project_id: str) -> list[Instruction]:
    """The surest first, with those that were dismissed or retired."""
    return _select(db, "project_id = ? ORDER BY position", project_id)


def instruction_by_id(db: sqlite3.Connection, id_: str) -> Instruction | None:
    return next(iter(_select(db, "id = ?", id_)), None)


def _select(db: sqlite3.Connection, where: str, value: str) -> list[Instruction]:
    sql = f"SELECT {', '.join(Instruction.__struct_fields__)} FROM instructions WHERE {where}"
    return [
        Instruction(**dict(row) | {"source_ids": json.loads(row["source_ids"])})
        for row in db.execute(sql, (value,))
    ]
