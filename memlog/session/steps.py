"""What is left to do, as far as structure shows it."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from memlog import markdown
from memlog.patterns import regex
from memlog.session.lesson_lines import without_lessons
from memlog.session.model import Step, TodoChange, Turn, Utterance
from memlog.text import one_line

_LABEL = r"(?:(?:suggested|recommended|remaining) )?next steps?|to-?dos?|remaining (?:work|tasks)"
_MAY_HAVE_LABEL = regex(r"next(?: step|\W*:)|to-?do|remaining (?:work|tasks)")
_LABELLED = regex(rf"(?:(.*[.!]) |\W*)(?:{_LABEL}|next(?=:))\s*(?::\s*(.*)|\W*)", re.I)
_NO_STEP = regex(r"\[x\]|[✅✓✔]|~~|(?:none|nothing|n/a)(?:$| ?[^\w ])", re.I)  # ticked, or empty
_OPEN = ("pending", "in_progress")
LONGEST = 300


def labelled_steps(reply: Utterance) -> tuple[Step, ...]:
    """The list or the line that the agent itself labels as next steps."""
    texts: list[str] = []
    if _MAY_HAVE_LABEL.search(reply.content.lower()):
        blocks = without_lessons(markdown.blocks(reply.content))
        for index, block in enumerate(blocks):
            last_line = markdown.plain(block.text.rpartition("\n")[2])
            if block.kind != "item" and (label := _LABELLED.fullmatch(last_line)):
                texts = [label[2]] if label[2] else list(_listed(blocks[index + 1 :]))
    texts = [text.removeprefix("[ ]") for text in texts if not _NO_STEP.match(text)]
    whole = (one_line(text, LONGEST) for text in texts if not text.endswith((":", "?")))
    return tuple(
        Step(f"{reply.id}.{n}", text, reply.at, reply.key) for n, text in enumerate(whole, 1)
    )


def before_steps(blocks: Sequence[markdown.Block]) -> list[markdown.Block]:
    """A quotation ends there, since it would go on telling the steps once they are done."""
    for index, block in enumerate(blocks):
        earlier, _, last_line = block.text.rpartition("\n")
        if block.kind != "item" and (label := _LABELLED.fullmatch(markdown.plain(last_line))):
            rest = f"{earlier}\n{label[1] or ''}".strip()
            return [*blocks[:index], *([block._replace(text=rest)] if rest else [])]
    return list(blocks)


def _listed(blocks: Sequence[markdown.Block]) -> Iterator[str]:
    for block in takewhile(lambda block: block.level and block.kind != "heading", blocks):
        if (block.kind, block.level) == ("item", 1):
            yield markdown.plain(block.text)


def open_todos(turns: Sequence[Turn]) -> Iterator[tuple[Turn, Step]]:
    """Each with the turn that last tended its list.

    Agents often do an item and never tick it, so work that ignores the list puts it in doubt.
    """
    items: dict[str, tuple[Step, str]] = {}
    tended = None
    for turn in turns:
        for change in turn.todos:
            items, tended = _updated({} if change.whole else items, change), turn
        if turn is not tended and turn.has_worked:
            items = {}
    if tended and (tended.todos_are_current or not tended.reply):
        yield from ((tended, step) for step, status in items.values() if status in _OPEN)


def _updated(items: dict[str, tuple[Step, str]], change: TodoChange) -> dict[str, tuple[Step, str]]:
    for number, todo in enumerate(change.todos, 1):
        key = todo.id if todo.id and not change.whole else f"?{change.id}.{number}"
        step, status = items.get(key, (None, "pending"))
        if todo.text:
            step = Step(
                f"{change.id}.{number}", one_line(todo.text, LONGEST), change.at, change.key
            )
        if step:
            items[key] = step, todo.status or status
        else:  # it may be about any task whose id was never shown
            items = {known: item for known, item in items.items() if known[0] != "?"}
    return items
