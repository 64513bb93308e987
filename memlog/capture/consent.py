"""What the user has said is not to be recorded."""

import os
import re
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from glob import iglob
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memlog.capture.pauses import Pauses
from memlog.events import Event, Place, SessionExcluded, ToolCalled
from memlog.events.clocks import ClockSetBack, Span
from memlog.log.rows import Row, to_row
from memlog.log.store import EventLog
from memlog.log.tombstones import LEEWAY, Tombstones

if TYPE_CHECKING:
    from memlog.settings import Settings

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")


class Consent:
    """What is in force: the settings, and the pauses and exclusions in the log."""

    def __init__(self, log: EventLog, settings: "Settings", *, live: bool = False) -> None:
        self._log = log
        self._settings = settings
        self._live = live
        self._pauses = Pauses(log)
        self._excluded: dict[str, bool] = {}

    def excludes_session(self, session: str) -> bool:
        if session not in self._excluded:
            self._excluded[session] = any(
                self._log.outlines(kinds=[SessionExcluded], sessions=[session])
            )
        return self._excluded[session]

    def exclude_session(self, session: str) -> None:
        self._excluded[session] = True

    def was_paused(self, at: int) -> bool:
        """When a payload that is in the spool was handed over."""
        return self._pauses.cover_delivery(at)

    def withholds(self, event: Event) -> bool:
        if self.was_paused(event.at) if self._live else self._pauses.cover(event):
            return True
        tool = event.body.tool if isinstance(event.body, ToolCalled) else ""
        return bool(tool) and any(fnmatchcase(tool, glob) for glob in self._settings.skip_tools)

    def preface(self, events: Sequence[Event]) -> list[Row]:
        """What the log must hold before these: a pause that it lacks, and clocks that went back."""
        return [to_row(note) for note in (*self._pauses.unrecorded, *self._later_work(events))]

    def _later_work(self, events: Sequence[Event]) -> list[Event]:
        """Notes that spare what came after a forget or a pause, though its time says otherwise."""
        in_force, noted, notes = self._log.tombstones().in_force, Tombstones(), []
        spans_before = cache(self._spans_before)
        for event in events:
            ahead = tuple(
                span
                for span in spans_before(event.session)
                if event.at <= span[1]
                and (self._live or span[0] <= event.at)
                and not (in_force.came_after(event, span) or noted.came_after(event, span))
            )
            if ahead and self._admits(event):
                rows = self._log.outlines(sessions=[event.session], since=event.at - LEEWAY)
                body = ClockSetBack(
                    spans=ahead, earlier=tuple(row.key for row in rows if in_force.covers(row))
                )
                notes.append(
                    replace(event, key=f"{event.key}/clock", turn="", place=None, body=body)
                )
                noted.note_clock(notes[-1])
        return notes

    def _spans_before(self, session: str) -> list[Span]:
        """Live events come after all in the log. An imported session does, unless it was shown."""
        in_force = self._log.tombstones().in_force
        spans = {span for span, origin, _ in in_force.home_spans if origin == in_force.home}
        if self._live:
            return sorted({*spans, *in_force.stretches.get(session, ()), *self._pauses.ended()})
        was_shown = spans and any(map(in_force.covers, self._log.outlines(sessions=[session])))
        return [] if was_shown or not session else sorted(spans)

    def _admits(self, event: Event) -> bool:
        return not (
            isinstance(event.body, SessionExcluded)
            or self.excludes_session(event.session)
            or excludes_place(self._settings, event.place)
            or self.withholds(event)
        )


def excludes_place(settings: "Settings", place: Place | None) -> bool:
    """A glob may match the folder or any above it, by its whole path or by its name."""
    if not (settings.excluded_projects and place):
        return False
    globs = [os.path.expanduser(glob) for glob in settings.excluded_projects]
    for path in filter(None, (place.path, place.root, place.git_dir, place.name)):
        on_windows = sys.platform == "win32" or _WINDOWS_PATH.match(path)
        plain = _windows_plain if on_windows else str.casefold if sys.platform == "darwin" else str
        folders = (folder := PurePosixPath(plain(path)), *folder.parents)
        names = {name for f in folders for name in (str(f), f"{f}/", f.name)}
        if any(fnmatchcase(name, plain(glob).rstrip("/")) for glob in globs for name in names):
            return True
    return not place.path and any(place.name in _folder_names(glob.rstrip("/")) for glob in globs)


def _windows_plain(path: str) -> str:
    """One spelling for a path, whether Windows or Git Bash wrote it."""
    path = path.replace("\\", "/").casefold().replace("//?/unc/", "//").removeprefix("//?/")
    return re.sub(r"^/([a-z])(?=/|$)", r"\1:", path)


def _folder_names(glob: str) -> set[str]:
    """For a source that knows only names: of the folders that match, and repositories in them."""
    if not os.path.isabs(glob):
        return set()
    repositories = map(os.path.dirname, iglob(os.path.join(glob, "*", ".git")))
    return {os.path.basename(path) for path in (*iglob(glob), *repositories)}


def is_paused(log: EventLog) -> bool:
    return Pauses(log).is_paused
