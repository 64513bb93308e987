"""Memories as Markdown, for a script to put in a prompt."""

from memlog.memories.entries import MemoryEntry
from memlog.memories.store import MemoryStore, first
from memlog.recall.records.framing import inert


class ContextBuilder:
    def __init__(self, store: MemoryStore) -> None:
        self.store = store

    def build_context(self, project: str = "", limit: int = 10) -> str:
        """With no project, from all of them. The user's come first. "" if there are none."""
        entries = self.store.in_force(project) if project else self.store.list_memories(limit=-1)
        entries.sort(key=lambda entry: entry.author != "user")
        lines = "".join(map(_line, first(entries, limit)))
        return lines and f"## Remembered Context\n\n{lines}"

    def inject_hook(self, project: str = "") -> str:
        return self.build_context(project)


def _line(entry: MemoryEntry) -> str:
    """One line whatever the value holds, so that it can't pose as a heading or another memory."""
    author = ", noted by the agent" if entry.author == "agent" else ""
    tags = f" [{', '.join(entry.tags)}]" if entry.tags else ""
    line = f"- **{entry.key}** ({entry.category}{author}): {entry.value}{tags}"
    return inert(line, len(line)) + "\n"
