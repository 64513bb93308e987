"""Calls by which the agent organises its work: to-dos and plans."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from memlog.events import Todo
from memlog.projections.rules import causes, choices
from memlog.projections.rules.patterns import regex
from memlog.projections.rules.prose import Line, lines_of, sentences, unwrapped
from memlog.projections.rules.reading import HOUSEKEEPING, MILESTONE, Details, Plan, Reading, note
from memlog.projections.rules.wording import capitalised, clipped, listed, whole

_TASK_VERBS = {"pending": "Added", "in_progress": "Started", "completed": "Finished"}
_PLAN_LABEL = regex(r"\A(?:Implementation )?Plan(?::| to| [-–—]) +|:? Implementation Plan\Z")
_INTENT = regex(
    r"(?:primary request|(?:overall |user's )?goal|intent|task)[\w ]{0,20}(?::|$)", re.I
)
# An opening that says what kind of text this is tells how it was made, and not why to change code.
_ON_ITSELF = regex(r"\bThis (?:document|file|plan) is (?:not|only|just|an?|the) ")
_BLAND_HEADINGS = frozenset(
    {"plan", "implementation plan", "summary", "overview", "context", "goal", "problem", "changes"}
)


def read_todos(todos: Sequence[Todo]) -> Reading:
    done = sum(todo.status == "completed" for todo in todos)
    current = next((todo.text for todo in todos if todo.status == "in_progress"), "")
    title = f"To-dos: {done} of {len(todos)} done" if todos else "Cleared the to-dos"
    facts = [f"Open: {clipped(todo.text, 100)}" for todo in todos if todo.status == "pending"]
    return Reading(
        note(f"{title}, now: {current}" if current else title, "", facts[:8]), HOUSEKEEPING
    )


def read_task(task: Todo, description: str) -> Reading:
    verb = "Dropped" if task.status == "deleted" else _TASK_VERBS.get(task.status, "Updated")
    title = f"{verb} task: {task.text}" if task.text else f"{verb} task {task.id}"
    return Reading(note(title, description), HOUSEKEEPING)


def read_plan(text: str) -> Plan:
    lines = list(lines_of(unwrapped(text[:20_000])))
    titles = (line for line in lines[:12] if line.text.lower().rstrip(":") not in _BLAND_HEADINGS)
    first = next(titles, None)
    title = _PLAN_LABEL.sub("", sentences(first.text)[0]).rstrip(":.") if first else ""
    body = text.partition(first.text[-30:])[2] if first else ""
    is_a_report = any(_ON_ITSELF.search(line.text) for line in lines[:6])
    reason = "" if is_a_report else causes.reason_in(body.partition("\n")[2])
    aim = causes.cause(lines[:40]) or reason
    named = [title] if choices.names_a_choice(title) else []
    decisions = tuple(dict.fromkeys([*named, *choices.planned(lines)]))
    return Plan(clipped(capitalised(title), 160), aim, decisions[:6])


def aim_of_compaction(summary: str) -> str:
    """The first sentence of its first section, which clients ask to be about the user's intent."""
    after = dropwhile(lambda line: not _opens_a_section(line), lines_of(summary[:20_000]))
    texts = (
        line.text.partition(": ")[2] if _opens_a_section(line) else line.text for line in after
    )
    said = (each for text in texts for each in sentences(text) if not each.endswith(":"))
    return whole([next(said, "")], 130).rstrip(".")


def _opens_a_section(line: Line) -> bool:
    return bool(_INTENT.match(line.text))


def read_approved_plan(text: str) -> Reading:
    plan = read_plan(text)
    items = [line for line in lines_of(unwrapped(text)) if line.kind == "item" and not line.indent]
    steps = [clipped(line.text.rstrip(":"), 110) for line in items]
    if steps and plan.title.endswith("Plan") and len(plan.title.split()) <= 3:  # it names nothing
        plan = plan._replace(title=listed([step.partition(" - ")[0] for step in steps], 70))
    title = f"Approved plan: {plan.title}" if plan.title else "Approved the plan"
    summary = note(title, plan.aim, steps[:8], type="decision", concepts=("why-it-exists",))
    return Reading(summary, MILESTONE, details=Details(plan))
