"""File paths as a project knows them, from any system."""

import posixpath
from functools import lru_cache

from memlog.events import Place
from memlog.patterns import regex
from memlog.session.calls.reading import TITLE_LENGTH

_DRIVE = regex(r"[A-Za-z]:[\\/]|\\\\\w")
_WORKTREE = regex(r"\A\.claude/worktrees/[^/]+(?:/|\Z)")
_SCRATCH = regex(
    r"(?:/private)?/(?:tmp|dev|var/folders)/"
    r"|(?:[/~]|[A-Za-z]:).*/(?:\.claude|\.codex|\.copilot|\.gemini|Temp)/"
)


@lru_cache(maxsize=4096)
def relative(path: str, place: Place | None, folder: str = "") -> str:
    """From the project's root, or absolute if outside. `folder` is where a command had moved."""
    if not path:
        return ""
    start, root = (place.path or place.root, place.root or place.path) if place else ("", "")
    on_windows = bool(_DRIVE.match(root) or _DRIVE.match(path))
    for base in (folder, start):
        if base and not (is_outside(path) or path.startswith(f"{start}/")):
            path = f"{base}/{path}"
    if on_windows:
        path, root = path.replace("\\", "/"), root.replace("\\", "/")
    path = posixpath.normpath(path)
    ignores_case = on_windows or root.startswith(("/Users/", "/Volumes/"))
    main_tree = root.partition("/.claude/worktrees/")[0]
    for top in (root, main_tree) if root else ():
        prefix = top.rstrip("/") + "/"
        head = f"{path}/"[: len(prefix)]
        if head == prefix or (ignores_case and head.lower() == prefix.lower()):
            path = path[len(prefix) :]
            break
    return _WORKTREE.sub("", path) or "."


def without_root(text: str, place: Place | None) -> str:
    """Text in which the project's absolute paths have become relative."""
    root = (place.root or place.path) if place else ""
    return text.replace(f"{root}/", "").replace(f"{root}\\", "") if len(root) > 1 else text


def shown(path: str, limit: int = 52) -> str:
    """Without as many leading folders as it takes to fit."""
    if len(path) <= limit or "/" not in path:
        return path
    slash = path.find("/", len(path) - limit + 1)
    return f"…{path[slash:]}" if slash > 0 else file_name(path)


def fit_title(title: str, path: str) -> str:
    """A title that is too long gives up the folders of its path before anything else."""
    excess = len(title) - TITLE_LENGTH
    return title.replace(path, shown(path, len(path) - excess)) if path and excess > 0 else title


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def is_outside(path: str) -> bool:
    """Whether a path that `relative` gave lies outside the project."""
    return path.startswith(("/", "~", "$")) or bool(_DRIVE.match(path))


def is_scratch(path: str) -> bool:
    """Whether a path that `relative` gave is a temporary file, or one of the agent's own."""
    return bool(_SCRATCH.match(path))
