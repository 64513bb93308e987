"""Which folders EXCLUDED_PROJECTS means."""

import fnmatch
import glob
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import PurePosixPath

from memlog.events import Place, ProjectRenamed, ProjectsMerged, SessionStarted
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.places import bare_remote, expand_home, observe, repository_of
from memlog.projections.grouping import group

_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_REMOTE = re.compile(r"\w[\w+.-]+://|[\w.-]+@[\w.-]+:")


class Exclusions:
    """It remembers what it has seen of the disk and the log, so keep one for one operation."""

    def __init__(self, entries: Sequence[str], home: Home) -> None:
        self._entries = [
            bare_remote(entry) if _REMOTE.match(entry) else expand_home(entry) for entry in entries
        ]
        self._home = home
        self._patterns = cache(self._compile)
        self._cover_folder = cache(lambda folder: self.cover(observe(repository_of(folder))))
        self.cover = cache(self._cover)
        self.cover_file = cache(self._cover_file)

    def __bool__(self) -> bool:
        return bool(self._entries)

    def _cover(self, place: Place | None) -> bool:
        if not (self and place):
            return False
        if any(map(self._match, (place.path, place.root, place.git_dir, place.remote, place.name))):
            return True
        if not place.path and place.name in self._folder_names:
            return True
        return self._is_in_named_project(place)

    def _cover_file(self, path: str) -> bool:
        """Also where it is reached through a link, or is in another clone of the project."""
        return self._match(path) or self._cover_folder(os.path.dirname(path))

    def _match(self, path: str) -> bool:
        """An entry may match the path or any folder above it."""
        if not path:
            return False
        on_windows = sys.platform == "win32" or bool(_WINDOWS_PATH.match(path))
        spellings = {_plain(each, on_windows) for each in {path, _real(path)}}
        return any(self._match_plain(each, on_windows) for each in spellings)

    def _match_plain(self, path: str, on_windows: bool) -> bool:
        paths, names = self._patterns(on_windows)
        while path:
            above, _, name = path.rpartition("/")
            if names.match(name) or paths.match(path) or paths.match(f"{path}/"):
                return True
            path = above
        return bool(paths.fullmatch("/"))

    def _compile(self, on_windows: bool) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """For whole paths, and for the names of folders."""
        globs = {_plain(each, on_windows) for each in self._globs()}
        names = {each for each in globs if "/" not in each}
        paths = globs - names
        return _any_of({*paths, *(f"*/{each}" for each in paths)}), _any_of(names)

    def _globs(self) -> Iterator[str]:
        """Each way in which an entry may be meant."""
        for first, entry in enumerate(self._entries):
            for each in (entry, entry.replace("\\ ", " "), entry.replace("/**/", "/")):
                yield from (each, _literal_brackets(each), _literal_brackets(_real(each)))
            for last in range(first + 2, first + 5):  # the commas between them may be in a name
                for comma in (",", ", "):
                    yield _literal_brackets(comma.join(self._entries[first:last]))
        yield from (glob.escape(_real(path)) for path in self._on_disk)

    @cached_property
    def _on_disk(self) -> list[str]:
        """The folders that match, and the links and repositories directly in them."""
        globs = {each for entry in self._entries for each in (entry, _literal_brackets(entry))}
        found = [path for each in globs if os.path.isabs(each) for path in glob.iglob(each)]
        holders = (path for path in found if not _is_repository(path))
        inside = (path for each in holders for path in glob.iglob(f"{glob.escape(each)}/*"))
        return found + [path for path in inside if os.path.islink(path) or _is_repository(path)]

    @cached_property
    def _folder_names(self) -> set[str]:
        """For a source that knows a project only by its name."""
        return {os.path.basename(os.path.normpath(path)) for path in self._on_disk}

    def _is_in_named_project(self, place: Place) -> bool:
        """By its id, or by any name that it has or was given."""
        if all(map(os.path.isabs, self._entries)):
            return False
        with EventLog(self._home) as log:
            edits = sorted(log.of_type(ProjectRenamed, ProjectsMerged), key=lambda e: e.order)
            seen = log.places(SessionStarted)
        for edit in edits:
            named = filter(None, (edit.place, getattr(edit.body, "into", None)))
            seen = dict.fromkeys(named, edit.at) | seen
        projects = group({place: sys.maxsize} | seen, edits)
        given = (
            edit.body.name
            for edit in edits
            if isinstance(edit.body, ProjectRenamed)
            and edit.place
            and projects[edit.place] is projects[place]
        )
        return any(map(self._match, (projects[place].id, projects[place].name, *given)))


def _plain(path: str, on_windows: bool) -> str:
    """One spelling, whichever shell or file system wrote it."""
    path = unicodedata.normalize("NFC", path)
    if on_windows:
        path = path.replace("\\", "/").casefold().replace("//?/unc/", "//").removeprefix("//?/")
        path = re.sub(r"^/([a-z])(?=/|$)", r"\1:", path)
    return str(PurePosixPath(path.casefold() if sys.platform == "darwin" else path))


def _is_repository(path: str) -> bool:
    return os.path.exists(f"{path}/.git")


def _real(path: str) -> str:
    return os.path.realpath(path) if os.path.isabs(path) and "\0" not in path else path


def _literal_brackets(entry: str) -> str:
    return entry.replace("[", "[[]")


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, sorted(globs))) or "(?!)")
