"""How the agent keeps its own memory right."""

from dataclasses import dataclass
from typing import Literal

from memlog.curation import correcting, ticking
from memlog.home import Home
from memlog.memories import MemoryStore
from memlog.recall.records.framing import inert
from memlog.recall.search.query import comma_list


@dataclass
class WritingTools:
    home: Home
    folder: str

    def remember(
        self,
        key: str,
        value: str,
        category: Literal["fact", "preference", "project_context", "conversation_summary"] = "fact",
        tags: str = "",
        project: str = ".",
        author: Literal["agent", "user"] = "agent",
    ) -> str:
        """Keep a lasting fact for later sessions of this project (project="" for all projects).
        author is "user" only for words that the user dictated."""
        store = MemoryStore.in_home(self.home, self.folder)
        project = "" if project == "*" else project  # as a search names all projects
        entry = store.remember(key, value, category, list(comma_list(tags)), project, author=author)
        told = f"Remembered {inert(entry.key)} as #{entry.id} ({inert(entry.project) or 'global'})."
        if entry.value != value:
            told += " A secret or private text was removed from it; tell the user."
        return f"{told} {inert(entry.warning, 400)}".strip()

    def done(self, id: str | int) -> str:
        """Close a next step or an open lesson by its id, given as a string such as "12.3"."""
        return f"Closed: {inert(ticking.close_step(self.home, str(id)))}"

    def correct(self, id: int | str, text: str) -> str:
        """Replace the wording of a record or a lesson that is wrong or out of date."""
        correcting.correct(self.home, id, text, author="agent")
        return f"Corrected #{inert(str(id).removeprefix('#'))}."
