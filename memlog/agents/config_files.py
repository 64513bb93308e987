"""Changing files that belong to other programs: all of them or none, and with a backup."""

import copy
import json
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile

from memlog.agents.commands import MARK
from memlog.errors import MemlogError
from memlog.home import Home, write_atomically
from memlog.jsonl import Json

Changes = dict[Path, str | None]  # each file's new text, or None to delete it

MARKDOWN_MARK = "<!-- Installed by memlog. -->"


def read_json(path: Path) -> Json:
    try:
        document = json.loads(path.read_bytes().strip() or b"{}")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise unusable(path, error) from None
    if not isinstance(document, dict):
        raise unusable(path, "it is not a JSON object")
    return document


def mentions_memlog(path: Path) -> bool:
    """A file that we never wrote to must not stop `uninstall`, even if we can't parse it."""
    try:
        return b"memlog" in path.read_bytes()
    except OSError:
        return False


def edited_json(path: Path, home: Home | None, *edits: Callable[[Json], None]) -> Changes:
    """Each edit works in place, and raises ValueError on a shape that it doesn't expect."""
    if not (home or mentions_memlog(path)):
        return {}
    before = read_json(path)
    after = copy.deepcopy(before)
    try:
        for edit in edits:
            edit(after)
    except ValueError as error:
        raise unusable(path, error) from None
    return {} if after == before else {path: json.dumps(after, indent=2, ensure_ascii=False) + "\n"}


def own_file(path: Path, text: str | None) -> Changes:
    """A file that holds nothing but what memlog writes. Somebody else's of that name stays."""
    old = own_text(path)
    if text and old is None and path.exists():
        raise unusable(path, "memlog did not write it, and needs that name")
    return {} if text == old else {path: text}


def own_text(path: Path) -> str | None:
    text = read_text(path)
    return text if text and (MARK in text or MARKDOWN_MARK in text) else None


def read_text(path: Path) -> str | None:
    try:
        return path.read_text("utf-8-sig", "replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unusable(path, error.strerror) from None


def apply(changes: Changes) -> list[Path]:
    for folder in {path.resolve().parent for path in changes}:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise unusable(folder, error.strerror) from None
    for path, text in changes.items():
        real = path.resolve()  # a link into a dotfiles repository stays a link
        if text is None:
            path.unlink()
            continue
        mode = 0o600
        if real.exists():
            mode = real.stat().st_mode & 0o777
            if path.suffix != ".md" and path.stem != "memlog":  # those are all ours
                shutil.copy2(real, f"{path}.memlog-backup-{time.time_ns() // 1_000_000}")
        write_atomically(real, text.encode(errors="backslashreplace"), mode)
    return list(changes)


def unusable(path: Path, cause: object) -> MemlogError:
    return MemlogError(f"Can't use {path}: {cause}. Nothing was changed; fix it and try again.")
