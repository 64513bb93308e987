"""`lessons`, which is settled from the `mentions` of a project's sessions."""

import os
import sqlite3
from collections.abc import Iterable

from memlog.database import IN_LIST, as_list
from memlog.projections.tables import rows
from memlog.session.model import Ending, Mention, Reversal, Telling
from memlog.session.settling import Lesson, settle


def write(db: sqlite3.Connection, project_id: str) -> set[int]:
    """Returns the ids of the records whose lessons have changed."""
    here = "project_id = ?", project_id
    learners = "session_id IN (SELECT session_id FROM mentions WHERE project_id = ?)"
    settled = settle(
        rows.select(db, Mention, "mentions", *here),
        rows.select(db, Ending, "endings", *here),
        rows.select(db, Reversal, "reversals", "project_id = ? ORDER BY at, name", project_id),
        rows.select(db, Telling, "tellings", learners, project_id),
    )
    changed = rows.replace_rows(db, "lessons", here[0], here[1:], rows.as_rows("lessons", settled))
    return {rows.value_in("lessons", "record", row) for row in changed}


def of_project(db: sqlite3.Connection, project_id: str) -> list[Lesson]:
    """The latest first. No project means all of them."""
    where, values = rows.all_of(project_id and ("project_id = ?", project_id))
    return rows.select(db, Lesson, "lessons", f"{where} ORDER BY at DESC, id", *values)


def of_mentions(db: sqlite3.Connection, mentions: Iterable[Mention]) -> list[Lesson]:
    """The lessons that these are part of, oldest first."""
    found = list(mentions)
    where = f"""id IN (SELECT value FROM json_each(?1) UNION
                SELECT id FROM lessons WHERE project_id {IN_LIST} AND mentions LIKE '%,%'
                AND EXISTS (SELECT 1 FROM json_each(mentions) WHERE value IN (
                    SELECT value FROM json_each(?1))))
              ORDER BY at, id"""
    ids, projects = as_list(m.id for m in found), as_list({m.project_id for m in found})
    return rows.select(db, Lesson, "lessons", where, ids, projects)


def mentions_in(db: sqlite3.Connection, sessions: Iterable[str]) -> list[Mention]:
    return rows.select(
        db, Mention, "mentions", f"session_id {IN_LIST} ORDER BY at, id", as_list(sessions)
    )


def mentions_of(db: sqlite3.Connection, lesson: Lesson) -> list[Mention]:
    return rows.select(
        db, Mention, "mentions", f"id {IN_LIST} ORDER BY at", as_list(lesson.mentions)
    )


def named(db: sqlite3.Connection, id_: str) -> list[Lesson]:
    """By the id of any of its mentions. A record's id names all that the record holds."""
    where = "id = ?1 OR id > ?1 || '.' AND id < ?1 || '/'"
    return of_mentions(db, rows.select(db, Mention, "mentions", where, id_))


def times_told(db: sqlite3.Connection, project_id: str) -> dict[str, int]:
    """By the lesson's id. No project means all of them."""
    sql = """SELECT l.id, count(*) FROM lessons l, json_each(l.mentions) each
             JOIN mentions m ON m.id = each.value, json_each(m.whole, '$.keys') copy
             JOIN tellings t ON t.key = copy.value AND t.number = json_extract(m.whole, '$.number')
             WHERE ? IN ('', l.project_id) GROUP BY l.id"""
    return dict(db.execute(sql, (project_id,)))


def note_revision(db: sqlite3.Connection, project_id: str, seq: int) -> None:
    """No project stands for the memories."""
    rows.insert(db, "stamps", [(f"known in {project_id}", 0, os.urandom(8).hex(), seq, "")])


def revision(db: sqlite3.Connection, project_id: str) -> tuple[str, ...]:
    """It changes with the project's lessons and with any memory."""
    sql = "SELECT basis FROM stamps WHERE name IN ('known in ', 'known in ' || ?) ORDER BY name"
    return tuple(token for (token,) in db.execute(sql, (project_id,)))
