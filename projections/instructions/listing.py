"""From what was said to each project's list of instructions."""

import json
import sqlite3

from memlog.projections import store
from memlog.projections.instructions import sayings
from memlog.projections.instructions.habits import (
    Habit,
    contradicts,
    habits_in,
    repeats,
    topics_of,
)
from memlog.projections.instructions.terms import rivals_of

_MOST_HABITS = 40  # of a project, besides those that the user has judged


def rewrite(db: sqlite3.Connection, topics: set[sayings.Topic]) -> None:
    """The habits on these topics, and then the lists of their projects."""
    for project_id, topic in topics:
        _write_habits(db, project_id, topic)
    projects = {project_id for project_id, _ in topics}
    # All go before any comes back, since an id moves with its prompt when projects are merged.
    db.executemany("DELETE FROM instructions WHERE project_id = ?", ((id_,) for id_ in projects))
    for project_id in projects:
        habits = _distinct_habits(db, project_id)
        habitual = {saying.id for habit in habits for saying in habit.sayings}
        for position, habit in enumerate(habits):
            status = _status(db, project_id, habit, habitual)
            row = _row(habit) | {"project_id": project_id, "position": position, "status": status}
            store.put(db, "instructions", row)


def _write_habits(db: sqlite3.Connection, project_id: str, topic: str) -> None:
    db.execute("DELETE FROM habits WHERE project_id = ? AND topic = ?", (project_id, topic))
    for weight, quoted, alike in habits_in(topic, sayings.on_topics(db, project_id, [topic])):
        ids = store.as_json([saying.id for saying in alike])
        row = project_id, topic, weight, quoted.at, f"{quoted.key} {quoted.number}", quoted.id, ids
        db.execute("INSERT INTO habits VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _distinct_habits(db: sqlite3.Connection, project_id: str) -> list[Habit]:
    """One habit is found under several topics and in several wordings. The weightiest stands."""
    rows = db.execute(
        """SELECT max(weight), quoted, json_group_array(json(sayings)) FROM habits
           WHERE project_id = ? GROUP BY at, key ORDER BY 1 DESC, at DESC, key""",
        (project_id,),
    )
    habits: list[Habit] = []
    taken: set[str] = set()
    room = _MOST_HABITS
    for weight, quoted_id, lists in rows.fetchall():
        ids = set[str]().union(*json.loads(lists))
        if not (free := sayings.with_ids(db, ids - taken)):
            continue
        quoted = sayings.with_ids(db, [quoted_id])[quoted_id]
        twin = next((each for each in habits if repeats(quoted.clause, each.quoted.clause)), None)
        if twin:
            twin.sayings.extend(free.values())
        elif quoted_id in free and 2 * len(free) > len(ids):
            habits.append(Habit(weight, quoted, list(free.values())))
            room -= not quoted.judgement
        else:
            continue
        taken |= ids
        if not room:
            break
    return habits


def _row(habit: Habit) -> dict[str, object]:
    alike, judged = sorted(habit.sayings, key=lambda saying: saying.order), habit.judgement
    return {
        "id": min(alike, key=lambda saying: (saying.prompt_id, saying.number)).id,
        "text": (judged and judged.text) or habit.quoted.clause.text,
        "sessions": len({saying.session for saying in alike}),
        "last_at": alike[-1].at,
        "source_ids": list(dict.fromkeys(saying.source_id for saying in alike if saying.source_id)),
        "said": habit.quoted.clause.text,
        "prompt_id": habit.quoted.prompt_id,
        "judged_by": judged.key if judged else "",
    }


def _status(db: sqlite3.Connection, project_id: str, habit: Habit, habitual: set[str]) -> str:
    """The last word counts. What the user has kept gives way only to a word that is meant."""
    judged, clause = habit.judgement, habit.quoted.clause
    if judged and judged.verdict == "dismissed":
        return judged.verdict
    since = max(judged.at if judged else 0, *(saying.at for saying in habit.sayings))
    topics = {*topics_of(clause), *clause.terms, *rivals_of(clause.terms)}
    for later in sayings.on_topics(db, project_id, topics, since):
        is_meant = later.clause.is_meant or later.id in habitual
        if (is_meant or not judged) and contradicts(later, habit, is_meant):
            return "retired"
    return judged.verdict if judged else "learned"
