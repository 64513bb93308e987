"""Looking at a folder to see which repository it is in."""

import os
import re
import subprocess
import time
from functools import lru_cache
from pathlib import Path

from memlog.events import Place

_FRESH_SECONDS = 300


def observe(folder: str) -> Place | None:
    """A folder that isn't on this machine, or not in git, is known by its path alone."""
    if not folder:
        return None
    folder = folder.rstrip("/\\") or folder
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return Place(path=folder)
    real = Path(folder).resolve()
    if not any(os.path.exists(parent / ".git") for parent in (real, *real.parents)):
        return Place(path=folder, root="" if str(real) == folder else str(real))
    place = _ask_git(folder, int(time.monotonic() // _FRESH_SECONDS))
    if not place.commit:
        _ask_git.cache_clear()  # the first commit may come at any moment
    return place


@lru_cache(maxsize=512)
def _ask_git(folder: str, _period: int) -> Place:
    found = _git(
        folder, "rev-parse", "--show-toplevel", "--git-common-dir", "--is-shallow-repository"
    )
    if len(found) != 3:
        return Place(path=folder)
    root, git_dir, shallow = found
    # A shallow clone's oldest commit is not the root, and would pass for another repository's.
    roots = (
        []
        if shallow == "true"
        else _git(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    )
    remotes = _git(folder, "config", "--get", "remote.origin.url")
    return Place(
        path=folder,
        root=root,
        git_dir=str(Path(folder, git_dir).resolve()),
        commit=roots[-1] if roots else "",
        remote=bare_remote(remotes[0]) if remotes else "",
    )


def bare_remote(url: str) -> str:
    """`host/owner/repo`, whether it was cloned by SSH or HTTPS, and without credentials."""
    address = re.sub(r"^\w[\w+.-]*://", "", url).rpartition("@")[2].partition("?")[0]
    address = re.sub(r"^([^/:]{2,}):(?:\d+/)?", r"\1/", address)
    return address.rstrip("/").removesuffix(".git")


def _git(folder: str, *arguments: str) -> list[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment,
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return done.stdout.splitlines() if done.returncode == 0 else []
