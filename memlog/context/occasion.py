"""All that choosing what to tell depends on, beside the tables and the indexes."""

import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memlog.context.lines import Line
from memlog.events import Event, Place
from memlog.home import Home
from memlog.projections.grouping import Project
from memlog.redaction.sensitive_files import is_sensitive

if TYPE_CHECKING:
    from memlog.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Occasion:
    home: Home
    db: sqlite3.Connection
    settings: "Settings"
    project: Project | None
    place: Place | None
    borrowed: bool = False  # the place is a submodule with no history, and the project its parent
    branch: str = ""
    agent: str = ""
    session: str = ""
    goes_on: bool = False  # the session has been compacted or resumed
    told: Sequence[Line] = ()  # what it has been told, and still remembers
    prompt: str = ""
    failure: Event | None = None  # the call that failed
    hurried: bool = False  # a hook is waiting

    @property
    def project_id(self) -> str:
        return self.project.id if self.project else ""

    def may_offer(self, path: str) -> bool:
        """Unless it is sensitive or gone, which can't be told without the project's folder."""
        place = self.project.place if self.project and self.borrowed else self.place
        root = (place.root or place.path) if place else ""
        has_gone = os.path.isdir(root) and not os.path.lexists(os.path.join(root, path))
        return not (has_gone or is_sensitive(path))
