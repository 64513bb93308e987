"""The edits of `apply_patch`, a tool that Codex set and other agents took over."""

import posixpath
import re
from pathlib import PureWindowsPath
from typing import Any

from memlog.agents import diffs
from memlog.events import Edit
from memlog.jsonl import text_in

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_MOVE = re.compile(r"\*\*\* Move to: (.+)\n?")


def edits_in_patch(patch: str, folder: str = "") -> tuple[Edit, ...]:
    """The text given to `apply_patch`, whose paths are relative to `folder`."""
    _, *parts = _FILE.split(patch.replace("\r\n", "\n").partition("\n*** End Patch")[0])
    edits: list[Edit] = []
    for verb, name, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        path = _path(folder, name)
        lines = [line for line in body.splitlines() if not line.startswith("*** ")]
        diff = "\n".join(lines) if lines and lines[0].startswith("@@") else diffs.hunk(lines)
        move = _MOVE.match(body)
        edits += _edits(verb.lower(), path, diff, _path(folder, move[1]) if move else "")
    return tuple(edits)


def edits_in_changes(changes: Any) -> tuple[Edit, ...]:
    """What Codex says that a patch did, by path."""
    edits: list[Edit] = []
    for path, change in changes.items() if isinstance(changes, dict) else ():
        verb = text_in(change, "type")
        diff = (
            diffs.creation(text_in(change, "content"))
            if verb == "add"
            else diffs.from_unified(text_in(change, "unified_diff"))
        )
        edits += _edits(verb, path, diff, text_in(change, "move_path"))
    return tuple(edits)


def _path(folder: str, name: str) -> str:
    name = name.strip()
    return name if PureWindowsPath(name).is_absolute() else posixpath.join(folder, name)


def _edits(verb: str, path: str, diff: str, moved_to: str) -> list[Edit]:
    if moved_to:
        return [Edit(moved_to, diff), Edit(path, "", "deleted")]
    if verb == "delete":
        return [Edit(path, "", "deleted")]
    return [Edit(path, diff, "created" if verb == "add" else "modified")]
