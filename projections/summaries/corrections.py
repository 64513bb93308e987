"""The user's corrections of a summary, which also hold for the pieces of work that it quotes."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memlog.events import Summary
from memlog.projections.summaries.work import Work
from memlog.projections.tables import amendments
from memlog.text import one_line


class Correction(NamedTuple):
    at: int = 0  # of the latest
    title: str = ""
    lists: Mapping[str, tuple[str, ...]] = {}

    def of_works(self, works: Sequence[Work], main: Work | None) -> list[Work]:
        """A piece whose outcome is listed no more takes the next item that is new, or has none."""
        completed, learned = self.lists.get("completed"), self.lists.get("learned")
        outcomes = [work.outcome for work in works if work.outcome]
        new = (item for item in completed or () if not any(map(item.endswith, outcomes)))
        corrected = []
        for work in works:
            changes = {"title": self.title} if self.title and work is main else {}
            if work.last_at <= self.at:
                if completed is not None and not (
                    work.outcome and any(item.endswith(work.outcome) for item in completed)
                ):
                    changes["outcome"] = next(new, "").removeprefix(f"{work.title} → ")
                if learned is not None and work.why not in learned:
                    changes["why"] = ""
            corrected.append(replace(work, **changes))
        return corrected

    def of_summary(self, summary: Summary, works: Sequence[Work]) -> Summary:
        """What the session has done since is added to it."""
        lists = dict(self.lists)
        if "completed" in lists:
            later = (entry_for(w) for w in works if w.last_at > self.at and w.outcome)
            lists["completed"] += tuple(later)
        return replace(summary, request=self.title or summary.request, **lists)


def correction_of(db: sqlite3.Connection, starts: Sequence[str]) -> Correction:
    """`starts` are the keys of the session's starts, by which its summary is known."""
    parts = amendments.corrected_parts(db, starts)
    lists = {
        name: tuple(filter(None, map(str.strip, parts[name].splitlines())))
        for name in ("completed", "learned", "investigated")
        if name in parts
    }
    at = max((row["at"] for row in amendments.about(db, starts)), default=0) if parts else 0
    return Correction(at, one_line(parts.get("title", ""), 200), lists)


def entry_for(work: Work) -> str:
    """As a summary lists one of several pieces."""
    return f"{work.title} → {work.outcome}" if work.outcome else work.title
