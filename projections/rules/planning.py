"""Calls by which the agent organises its work: to-dos, plans and questions to the user."""

from collections.abc import Sequence

from memlog.events import Todo
from memlog.projections.rules.prose import lines_of
from memlog.projections.rules.reading import HOUSEKEEPING, MILESTONE, Reading, note
from memlog.projections.rules.wording import clipped, listed

_TASK_VERBS = {"pending": "Added", "in_progress": "Started", "completed": "Finished"}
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


def plan_subject(plan: str) -> str:
    for line in lines_of(plan[:2000]):
        if line.text.lower().rstrip(":") not in _BLAND_HEADINGS:
            return line.text.removeprefix("Plan: ").removeprefix("Plan to ").rstrip(":")
    return ""


def read_approved_plan(plan: str) -> Reading:
    subject = plan_subject(plan)
    lines = [line for line in lines_of(plan) if subject not in line.text[: len(subject) + 10]]
    prose = (line.text for line in lines if line.kind == "text")
    aim = next((text for text in prose if not text.endswith((":", "?"))), "")
    items = [line for line in lines if line.kind == "item" and not line.indent]
    steps = [clipped(line.text.rstrip(":"), 110) for line in items]
    if steps and subject.endswith("Plan") and len(subject.split()) <= 3:  # it names no subject
        subject = listed([step.partition(" - ")[0] for step in steps], 70)
    title = f"Approved plan: {subject}" if subject else "Approved the plan"
    summary = note(title, aim, steps[:8], type="decision", concepts=("why-it-exists",))
    return Reading(summary, MILESTONE)


def read_answers(answers: dict[str, object]) -> Reading:
    pairs = [(clipped(str(asked), 200), _chosen(answer)) for asked, answer in answers.items()]
    (question, answer), *others = pairs
    title = f"User chose: {'; '.join(chosen for _, chosen in pairs)}"
    if not others and len(title) + len(question) < 98:
        title += f" ({question})"
    facts = [f"{asked} → {chosen}" for asked, chosen in pairs] if others else [answer]
    summary = note(
        title, "" if others else question, facts, type="decision", concepts=("trade-off",)
    )
    return Reading(summary, MILESTONE)


def _chosen(answer: object) -> str:
    text = ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
    return clipped(text.replace(" (Recommended)", ""), 300)
