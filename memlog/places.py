"""Looking at a folder to see which repository it is in, and on which branch."""

import os
import re
import subprocess
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memlog import clock
from memlog.events import Place

_FRESH_SECONDS = 300
_HOME = re.compile(r"^(?:\$HOME|\$\{HOME\}|%USERPROFILE%)(?=[/\\]|$)")
_BRANCH = "ref: refs/heads/"
_COMMIT = re.compile(r"[0-9a-f]{40,64}")
_CHECKOUT = re.compile(r" (\d+) [-+]\d{4}\tcheckout: moving from (\S+) to ")


def observe(folder: str) -> Place | None:
    """A folder that isn't on this machine, or not in git, is known by its path alone."""
    if not folder:
        return None
    folder = folder.rstrip("/\\") or folder
    if not (os.path.isabs(folder) and os.path.isdir(folder)):
        return Place(path=folder)
    if not repository_of(folder):
        real = os.path.realpath(folder)
        return Place(path=folder, root="" if real == folder else real)
    place = _ask_git(folder, int(time.monotonic() // _FRESH_SECONDS))
    if not (place.commit or (place.git_dir and Path(place.git_dir, "shallow").exists())):
        _ask_git.cache_clear()  # the first commit may come at any moment
    return place


def repository_of(folder: str) -> str:
    """The top of the working tree that it is in, or "". It runs no git.

    A home folder that is a repository keeps dotfiles, and not all the work that is done below it.
    """
    if not os.path.isabs(folder):
        return ""
    real = Path(os.path.realpath(folder))
    top = next((top for top in (real, *real.parents) if os.path.exists(top / ".git")), None)
    return str(top) if top and (top == real or top != _home()) else ""


def _home() -> Path:
    return Path(os.path.realpath(os.path.expanduser("~")))


def expand_home(path: str) -> str:
    return os.path.expanduser(_HOME.sub("~", path))


@lru_cache(maxsize=512)
def _ask_git(folder: str, _period: int) -> Place:
    found = git(
        folder, "rev-parse", "--show-toplevel", "--git-common-dir", "--is-shallow-repository"
    )
    if len(found) != 3:
        return Place(path=folder)
    root, git_dir, shallow = found
    # A shallow clone's oldest commit is not the root, and would pass for another repository's.
    roots = (
        []
        if shallow == "true"
        else git(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    )
    settings = git(folder, "config", "--get-regexp", r"^remote\.(origin|upstream)\.url$")
    urls = {name: bare_remote(url) for name, _, url in (line.partition(" ") for line in settings)}
    return Place(
        path=folder,
        root=root,
        git_dir=str(Path(folder, git_dir).resolve()),
        commit=roots[-1] if roots else "",
        remote=urls.get("remote.origin.url", ""),
        upstream=urls.get("remote.upstream.url", ""),
        is_home=Path(root) == _home(),
    )


def branch_of(folder: str) -> str:
    """Empty outside a repository, and for a detached HEAD. It reads files, and runs no git."""
    return branch_at(folder, clock.LATEST) or ""


def branch_at(folder: str, at: int) -> str | None:
    """The branch at a recent time: empty for a detached HEAD, and None if there is no telling."""
    with suppress(OSError, ValueError):
        if git_dir := _own_git_dir(folder):
            head = _read(git_dir / "HEAD")
            if (git_dir / "HEAD").stat().st_mtime_ns // 1000 > at:
                return _left_after(git_dir, at)
            if head.startswith(_BRANCH) and head != f"{_BRANCH}.invalid":  # as reftables have it
                return head.removeprefix(_BRANCH)
            return "" if _COMMIT.fullmatch(head) else None
    return None


def _left_after(git_dir: Path, at: int) -> str | None:
    """The branch that the first checkout after `at` left. The reflog counts in whole seconds."""
    second = at // clock.SECOND
    reflog = _read(git_dir / "logs/HEAD")
    if not (first := re.search(r"> (\d+) [-+]\d{4}", reflog)) or int(first[1]) > second + 3600:
        return None  # it was cloned much later, or the reflog has expired
    moves = [m for m in _CHECKOUT.finditer(reflog) if int(m[1]) >= second]
    if not moves or (len(moves) > 1 and int(moves[0][1]) == second):
        return None
    return "" if _COMMIT.fullmatch(moves[0][2]) else moves[0][2]


def _own_git_dir(folder: str) -> Path | None:
    """In a worktree or a submodule, `.git` is a file that says where it is."""
    if not (os.path.isdir(folder) and (top := repository_of(folder))):
        return None
    git = Path(top, ".git")
    return git if git.is_dir() else Path(top, _read(git).removeprefix("gitdir:").strip())


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace").strip()


def superproject(place: Place) -> Place | None:
    """The repository of which this place's is a submodule."""
    if not (place.git_dir and any((f / ".gitmodules").exists() for f in Path(place.root).parents)):
        return None
    return observe("".join(git(place.root, "rev-parse", "--show-superproject-working-tree")))


def bare_remote(url: str) -> str:
    """`host/owner/repo`, whether it was cloned by SSH or HTTPS, and without credentials."""
    address = re.sub(r"^\w[\w+.-]*://", "", url).rpartition("@")[2].partition("?")[0]
    address = re.sub(r"^([^/:]{2,}):(?:\d+/)?", r"\1/", address)
    return address.rstrip("/").removesuffix(".git")


def git(folder: str, *arguments: str, given: str = "") -> list[str]:
    """The lines that it prints, or none if it fails."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-C", folder, *arguments],
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment,
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return done.stdout.split("\n")[:-1] if done.returncode == 0 else []
