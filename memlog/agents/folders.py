"""The place of a session that has moved, or whose folder is gone."""

import os
from pathlib import Path

from msgspec.structs import replace

from memlog.events import Place
from memlog.places import bare_remote, observe, repository_of


def place_of(folder: str, *, remote: str = "", main_folder: str = "") -> Place | None:
    """If the folder is gone, as worktrees soon are, what the transcript says of it has to do."""
    if not (place := observe(folder)) or os.path.isdir(folder):
        return place
    if (main := observe(main_folder)) and not Path(folder).is_relative_to(main_folder):
        git_dir = main.git_dir or f"{main.path}/.git"
        return replace(main, path=place.path, root=place.path, git_dir=git_dir)
    return replace(place, remote=bare_remote(remote))


def working_folder(start: str, cwd: str, so_far: str = "") -> str:
    """Where a session's work belongs once its shell is in `cwd`: only a repository moves it."""
    if cwd == start or not (os.path.isdir(cwd) and (entered := repository_of(cwd))):
        return start if Path(cwd).is_relative_to(start) else so_far or start
    own = repository_of(start) if os.path.isdir(start) else ""
    return start if own and Path(entered).is_relative_to(own) else entered
