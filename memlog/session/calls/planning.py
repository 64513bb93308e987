"""Calls by which the agent organises its work: to-dos, plans and questions to the user."""

from collections.abc import Sequence

from memlog import markdown
from memlog.events import Todo
from memlog.patterns import regex
from memlog.session.calls.reading import HOUSEKEEPING, MILESTONE, Plan, Reading, worded
from memlog.text import one_line

_TASK_VERBS = {"pending": "Added", "in_progress": "Started", "completed": "Finished"}
_PLAN_LABEL = regex(r"\A(?:Implementation )?Plan(?::| to| [-–—]) +|:? Implementation Plan\Z")


def read_todos(todos: Sequence[Todo]) -> Reading:
    done = sum(todo.status == "completed" for todo in todos)
    current = next((todo.text for todo in todos if todo.status == "in_progress"), "")
    title = f"To-dos: {done} of {len(todos)} done" if todos else "Cleared the to-dos"
    facts = [f"Open: {one_line(todo.text, 100)}" for todo in todos if todo.status == "pending"]
    return Reading(
        worded(f"{title}, now: {current}" if current else title, "", facts[:8]), HOUSEKEEPING
    )


def read_task(task: Todo, description: str) -> Reading:
    verb = "Dropped" if task.status == "deleted" else _TASK_VERBS.get(task.status, "Updated")
    title = f"{verb} task: {task.text}" if task.text else f"{verb} task {task.id}"
    return Reading(worded(title, description), HOUSEKEEPING)


def read_plan(text: str) -> Plan:
    """Its first heading names it, unless that is one of several sections."""
    blocks = markdown.first_blocks(text, 3000)
    headings = [block for block in blocks if block.kind == "heading"]
    is_titled = headings and all(each.level > headings[0].level for each in headings[1:])
    aim = markdown.opening(blocks, 240)
    title = _PLAN_LABEL.sub("", markdown.plain(headings[0].text)) if is_titled else ""
    return Plan(one_line(title or markdown.opening(blocks, 100).rstrip("."), 160), aim)


def read_approved_plan(text: str) -> Reading:
    plan = read_plan(text)
    items = [
        each for each in markdown.first_blocks(text, 6000) if (each.kind, each.level) == ("item", 1)
    ]
    steps = [one_line(markdown.plain(item.text).rstrip(":"), 110) for item in items[:8]]
    title = f"Approved plan: {plan.title}" if plan.title else "Approved the plan"
    wording = worded(title, plan.aim, steps, type="decision", concepts=("why-it-exists",))
    return Reading(wording, MILESTONE, plan=plan)


def read_answers(answers: dict[str, object]) -> Reading:
    chosen = {
        question: ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
        for question, answer in answers.items()
    }
    facts = [f"{one_line(question, 300)} → {answer}" for question, answer in chosen.items()]
    labels = (
        answer.removesuffix(" (Recommended)") for answer in chosen.values()
    )  # the client's mark
    title = f"User chose: {'; '.join(labels)} ({next(iter(chosen))})"
    return Reading(worded(title, "", facts, type="decision", concepts=("trade-off",)), MILESTONE)
