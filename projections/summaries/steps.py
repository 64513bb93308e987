"""What a session leaves open."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from memlog.events import Todo
from memlog.projections.rules import finishes, same_step
from memlog.text import one_line

MAX_STEPS = 12


class NextStep(NamedTuple):
    id: str
    text: str
    source: str  # the key of the event that named it
    at: int


class Statement(NamedTuple):
    """Something said to be done."""

    at: int
    text: str


def is_same(first: str, second: str) -> bool:
    return first == second or same_step(first, second)


def listed(seq: int, key: str, at: int, texts: Iterable[str]) -> list[NextStep]:
    return [NextStep(f"{seq}.{n}", one_line(text, 200), key, at) for n, text in enumerate(texts, 1)]


def plan_of(db: sqlite3.Connection, session: str) -> tuple[list[NextStep], list[Statement]]:
    """The open and the completed items of the latest to-do list, and of the tasks."""
    select = """SELECT id, key, at, todos FROM observations
                WHERE session_id = ? AND action = ? AND todos NOTNULL
                ORDER BY at DESC, key DESC LIMIT ?"""
    items: dict[str, tuple[NextStep, str]] = {}
    for action, limit in (("todos", 1), ("task", 500)):
        for seq, key, at, stored in db.execute(select, (session, action, limit)).fetchall()[::-1]:
            todos = msgspec.json.decode(stored, type=list[Todo])
            for todo, step in zip(
                todos, listed(seq, key, at, (t.text for t in todos)), strict=True
            ):
                identity = f"task {todo.id}" if action == "task" and todo.id else step.id
                before, status = items.get(identity, (step, "pending"))
                items[identity] = (
                    (step if todo.text else before._replace(at=at)),
                    todo.status or status,
                )
    named = [(step, status) for step, status in items.values() if step.text]
    return (
        [step for step, status in named if status in ("pending", "in_progress")],
        [Statement(step.at, step.text) for step, status in named if status == "completed"],
    )


def open_steps(
    steps: Iterable[NextStep],
    finished: Sequence[Statement],
    closed: Sequence[str] = (),
    limit: int = MAX_STEPS,
) -> list[NextStep]:
    """Without repeats, what was done after it was named, and what the user has closed."""
    kept: list[NextStep] = []
    for step in steps:
        if len(kept) == limit:
            break
        done = any(
            at > step.at and (text == step.text or finishes(text, step.text))
            for at, text in finished
        )
        if done or not step.text or any(is_same(text, step.text) for text in closed):
            continue
        twin = next((i for i, other in enumerate(kept) if is_same(other.text, step.text)), None)
        if twin is None:
            kept.append(step)
        elif len(step.text) > 2 * len(kept[twin].text):
            kept[twin] = step  # "Pagination" says less than its first mention
    return kept
