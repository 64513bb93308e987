"""All that choosing what to tell depends on, beside the tables and the indexes."""

import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from memlog.events import Place, ToolCalled
from memlog.home import Home
from memlog.projections.grouping import Project
from memlog.recall.context.lines import ToldLine

if TYPE_CHECKING:
    from memlog.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Situation:
    home: Home
    db: sqlite3.Connection
    settings: "Settings"
    project: Project | None
    place: Place | None
    borrowed: bool = False  # the place is a submodule with no history, and the project its parent
    branch: str = ""
    agent: str = ""
    session: str = ""
    attended: bool = False  # a person reads the agent's replies
    goes_on: bool = False  # the session has been compacted or resumed
    told: Sequence[ToldLine] = ()  # what it has been told, and still remembers
    prompt: str = ""
    call: ToolCalled | None = None
    hurried: bool = False  # a hook is waiting

    @property
    def project_id(self) -> str:
        return self.project.id if self.project else ""

    @cached_property
    def checkout(self) -> str:
        """The top of the project's working tree, or "" if that isn't on this machine."""
        place = self.project.place if self.project and self.borrowed else self.place
        root = (place.root or place.path) if place else ""
        return root if os.path.isdir(root) else ""

    @cached_property
    def topics(self) -> set[str]:
        """Of the lines that it has been told."""
        return {line.topic for line in self.told}
