"""What is kept of an answer. The model has read tool output, so it is believed only so far."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memlog.capture.redaction.redactor import Redactor
from memlog.distill.answer import Answer, CallWording
from memlog.distill.entries import ShownCall, ShownMessage, UserMessage
from memlog.distill.prompt import Prompt
from memlog.events import Summary, Wording, WorkWording
from memlog.text import one_line

_DECIDING = ("edit", "plan", "ask")
_AUTHORED = (*_DECIDING, "todos", "task")  # their input is the agent's or the user's own words
_ITEMS = 8
_WORD = re.compile(r"\w{4,}")
_STEM = 6
ADDRESS = re.compile(r"\w+://[^\s/`'\")>,]*\w")


class Vetted(NamedTuple):
    notes: dict[str, Wording]
    summary: Summary
    reversed: tuple[str, ...]
    replaced: tuple[str, ...]
    finished: tuple[str, ...]
    work: WorkWording | None
    instructions: tuple[str, ...]


class Voices:
    """Tells what the user and the agent said from what they only read."""

    def __init__(self, prompt: Prompt) -> None:
        said = [cited.text for cited in (*prompt.decisions.values(), *prompt.steps.values())]
        said += prompt.summary.next_steps
        # An earlier summary may repeat what an earlier turn read.
        read = [*prompt.summary.investigated, *prompt.summary.learned]
        for _, shown in prompt.entries:
            if isinstance(shown, ShownMessage):
                said.append(shown.text)
            else:
                (said if shown.action in _AUTHORED else read).extend((shown.input, shown.title))
                read.append(shown.output)
        self._addresses = set(ADDRESS.findall("\n".join(said)))
        self._said = _stems("\n".join(said))
        self._only_read = _stems("\n".join(read)) - self._said

    def is_borrowed(self, text: str) -> bool:
        """Words that are in neither, as a paraphrase has them, count for nothing."""
        if not self._addresses.issuperset(ADDRESS.findall(text)):
            return True
        stems = _stems(text)
        return len(stems & self._only_read) >= max(1, len(stems & self._said))


def vet(answer: Answer, prompt: Prompt, redactor: Redactor) -> Vetted:
    """Ids that were not sent are dropped. Text is redacted before it is cut, as everywhere."""

    def line(text: str, limit: int = 200) -> str:
        return one_line(redactor.text(text), limit)

    def lines(texts: Iterable[str], limit: int = 200) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (line(text, limit) for text in texts))))[:_ITEMS]

    voices, summary = Voices(prompt), answer.summary
    typed = [shown.text for _, shown in prompt.entries if isinstance(shown, UserMessage)]
    piece = answer.work and WorkWording(
        title=line(answer.work.title, 120),
        outcome=line(answer.work.outcome, 400),
        why=line(answer.work.why, 400),
        failures=lines(answer.work.failures)[:3],
    )
    undone = [c for id_, c in prompt.decisions.items() if id_ in answer.reversed]
    # One record may hold several decisions, and is reversed only with the last of them.
    standing = {c.key for c in prompt.decisions.values() if c not in undone}
    written = {note.call: note for note in answer.notes}
    return Vetted(
        notes={
            record.key: Wording(
                title=line(note.title, 120),
                type=_type_of(note, call),
                narrative=line(note.narrative, 800),
                facts=lines(note.facts),
                concepts=lines(note.concepts, 40),
            )
            for record, call in prompt.entries
            if isinstance(call, ShownCall) and (note := written.get(call.id)) and line(note.title)
            if not (_type_of(note, call) == "decision" and voices.is_borrowed(note.title))
        },
        summary=Summary(
            request=line(summary.request),
            investigated=lines(summary.investigated),
            learned=lines(summary.learned),
            completed=lines(summary.completed),
            next_steps=lines(step for step in summary.next_steps if not voices.is_borrowed(step)),
        ),
        reversed=tuple(dict.fromkeys(c.key for c in undone if c.key not in standing)),
        replaced=tuple(c.text for c in undone if c.key in standing),
        finished=tuple(c.text for id_, c in prompt.steps.items() if id_ in answer.finished),
        work=piece or None,
        instructions=lines(q for q in answer.instructions if any(q in text for text in typed)),
    )


def _type_of(note: CallWording, call: ShownCall) -> str:
    """What the user approved stays a decision, and what a tool merely returned never is one."""
    may_decide = call.action in _DECIDING and call.outcome == "ok"
    if call.type == "decision" or (note.type == "decision" and not may_decide):
        return call.type
    return note.type


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(text.casefold())}
