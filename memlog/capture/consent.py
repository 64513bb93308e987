"""What the user has said is not to be recorded."""

import os
from fnmatch import fnmatchcase
from glob import iglob
from pathlib import PurePath
from typing import TYPE_CHECKING

from memlog.events import CapturePaused, CaptureResumed, Event, Place, SessionExcluded, ToolCalled
from memlog.log.store import EventLog

if TYPE_CHECKING:
    from memlog.settings import Settings

_FOREVER = 2**63 - 1


class Consent:
    """What is in force: the settings, and the pauses and exclusions in the log."""

    def __init__(self, log: EventLog, settings: "Settings") -> None:
        self._log = log
        self._settings = settings
        self._pauses = pauses(log)
        self._excluded: dict[str, bool] = {}

    def excludes_session(self, session: str) -> bool:
        if session not in self._excluded:
            self._excluded[session] = any(self._log.of_type(SessionExcluded, session=session))
        return self._excluded[session]

    def exclude_session(self, session: str) -> None:
        self._excluded[session] = True

    def was_paused(self, at: int) -> bool:
        return any(start <= at < end for start, end in self._pauses)

    def withholds(self, event: Event) -> bool:
        if self.was_paused(event.at):
            return True
        tool = event.body.tool if isinstance(event.body, ToolCalled) else ""
        return bool(tool) and any(fnmatchcase(tool, glob) for glob in self._settings.skip_tools)


def excludes_place(settings: "Settings", place: Place | None) -> bool:
    """A glob may match the folder or any above it, by its whole path or by its name."""
    if not (settings.excluded_projects and place):
        return False
    globs = [os.path.expanduser(glob).rstrip("/") for glob in settings.excluded_projects]
    paths = map(PurePath, filter(None, (place.path, place.root, place.git_dir, place.name)))
    folders = {folder for path in paths for folder in (path, *path.parents)}
    names = {name for f in folders for name in (f.as_posix(), f"{f.as_posix()}/", f.name)}
    if any(fnmatchcase(name, glob) for glob in globs for name in names):
        return True
    return not place.path and any(place.name in _folder_names(glob) for glob in globs)


def _folder_names(glob: str) -> set[str]:
    """For a source that knows only names: of the folders that match, and repositories in them."""
    if not os.path.isabs(glob):
        return set()
    repositories = map(os.path.dirname, iglob(os.path.join(glob, "*", ".git")))
    return {os.path.basename(path) for path in (*iglob(glob), *repositories)}


def pauses(log: EventLog) -> list[tuple[int, int]]:
    """The spans of time in which this home was paused. Arrival orders them, not the clock."""
    spans: list[tuple[int, int]] = []
    for event in log.of_type(CapturePaused, CaptureResumed):
        is_open = bool(spans) and spans[-1][1] == _FOREVER
        if event.origin != log.origin or is_open == isinstance(event.body, CapturePaused):
            continue
        spans.append((spans.pop()[0], event.at) if is_open else (event.at, _FOREVER))
    return spans


def is_paused(log: EventLog) -> bool:
    return any(end == _FOREVER for _, end in pauses(log))
