"""What a person typed while the agent was busy.

It waits in a queue. If it then opens a turn, or the client is a recent one, another record has it
too. Older clients hand it to the running turn and write down only the queue's movements.
"""

from dataclasses import dataclass

from memlog.agents.claude_code.prompts import typed_text
from memlog.jsonl import Json, text_in, text_of


@dataclass
class _Entry:
    record: Json
    text: str
    is_due: bool  # a person's prompt that no other record has shown yet


class Queue:
    def __init__(self) -> None:
        self._waiting: list[_Entry] = []
        self._handed_over: list[_Entry] = []
        self._taken: list[str] = []

    def __bool__(self) -> bool:
        return any(entry.is_due for entry in (*self._waiting, *self._handed_over))

    def move(self, record: Json) -> None:
        text, operation = text_of(record.get("content")), record.get("operation")
        if operation == "enqueue":
            prompt = typed_text(text)  # a slash command never joins a running turn
            self._waiting.append(_Entry(record, text, bool(prompt) and not _is_command(prompt)))
            return
        # Without a text, it means the first. "popAll" puts an entry back into the editor.
        moved = [entry for entry in self._waiting if text in ("", entry.text)]
        for entry in moved if operation == "popAll" and not text else moved[:1]:
            self._waiting.remove(entry)
            if operation == "remove" and text_in(record, "reason") in ("", "absorbed_mid_turn"):
                self._handed_over.append(entry)

    def is_first(self, text: str, *, mid_turn: bool) -> bool:
        """Whether another record of this prompt is the first to be read.

        The queue's entry may differ from it, by a placeholder for what was pasted.
        """
        handed_over = [entry for entry in self._handed_over if entry.is_due]
        due = (*handed_over, *(entry for entry in self._waiting if entry.is_due))
        same = [entry for entry in due if typed_text(entry.text) == text]
        for entry in (same or (handed_over if mid_turn else []))[:1]:
            entry.is_due = False
        return bool(same) or not (mid_turn and text in self._taken)

    def take(self, *, waiting_too: bool = False) -> list[Json]:
        """The records of the prompts that only the queue tells of."""
        entries = (*self._handed_over, *(self._waiting if waiting_too else ()))
        due = [entry for entry in entries if entry.is_due]
        self._handed_over, self._taken = [], [typed_text(entry.text) for entry in due]
        return [entry.record for entry in due]


def _is_command(prompt: str) -> bool:
    """As opposed to a prompt that opens with a path."""
    return prompt.startswith("/") and "/" not in prompt.split()[0][1:]
