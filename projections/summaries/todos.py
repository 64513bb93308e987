"""Which of the agent's to-dos and tasks are still open.

Agents often do an item and never tick it, so an item counts only while nothing puts it in doubt.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlog.projections.rules.accounts import is_routine, unnumbered
from memlog.projections.rules.steps import has_reservations, is_mentioned
from memlog.projections.summaries.material import Call, Turn

_OPEN = ("pending", "in_progress")
_ABANDONED = 3  # turns that change something and leave the list as it is


class Item(NamedTuple):
    call: Call  # that worded it
    number: int  # within that call
    text: str
    status: str  # empty while it is in doubt
    at: int  # of its last change


def open_todos(turns: Sequence[Turn]) -> Iterator[Item]:
    """Of the latest to-do list, and of the tasks."""
    for action in ("todos", "task"):
        items: dict[str, Item] = {}
        listed_at = ignored = 0
        for turn in turns:
            for call in turn.calls:
                if call.action == action and call.todos is not None:
                    items = _updated(items if action == "task" else {}, call)
                    listed_at, ignored = call.at, 0
            ignored += bool(turn.changed) and turn.at > listed_at
            for key, item in items.items() if turn.worked_at > listed_at else ():
                if item.status in _OPEN and (
                    ignored >= _ABANDONED or _may_be_done(item, turn, listed_at)
                ):
                    items[key] = item._replace(status="")
        left = _not_passed_over(list(items.values()), turns) if action == "task" else items.values()
        yield from (item for item in left if item.text and item.status in _OPEN)


def _not_passed_over(tasks: list[Item], turns: Sequence[Turn]) -> Iterator[Item]:
    """Tasks are mostly done in order. One that was skipped is believed until more work follows."""
    last_change = max((turn.at for turn in turns if turn.changed), default=0)
    for number, task in enumerate(tasks, 1):
        completions = (each.at for each in tasks[number:] if each.status == "completed")
        if not any(task.at < at < last_change for at in completions):
            yield task


def _updated(items: dict[str, Item], call: Call) -> dict[str, Item]:
    for number, todo in enumerate(call.todos or (), 1):
        key = todo.id if call.action == "task" and todo.id else f"?{call.id}.{number}"
        before = items.get(key)
        status = todo.status or (before.status if before else "pending")
        if todo.text:
            items[key] = Item(call, number, todo.text, status, call.at)
        elif before:
            items[key] = before._replace(status=status, at=call.at)
        elif call.action == "task":  # it may be about any task whose id was never shown
            items = {known: item for known, item in items.items() if known[0] != "?"}
    return items


def _may_be_done(item: Item, turn: Turn, listed_at: int) -> bool:
    """By a turn in which the agent worked on after it last touched the list."""
    closing = turn.closing
    if closing.says_all_done or (turn.closings and is_routine(item.text)):
        return True
    is_report = turn.closings and not (closing.next_steps or has_reservations(closing.outcome))
    if is_report and item.status == "in_progress" and closing.finished:
        return True
    if turn.changed_at < listed_at:
        return False
    was_to_go_on = turn.at > listed_at and turn.request.only_goes_on
    if is_report and (item.status == "in_progress" or was_to_go_on):
        return True
    done = (turn.account, *closing.finished, *turn.edits, *turn.changed)
    return bool(turn.closings or turn.ships) and is_mentioned(unnumbered(item.text), done)
