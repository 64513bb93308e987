"""The folder of a chat, which names its project only by the SHA-256 of the path."""

import hashlib
import ntpath
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memlog.agents.gemini.chats import Chat, read_chat
from memlog.agents.gemini.files import config_folder
from memlog.jsonl import Tally, object_in, objects_in, read_object, text_in

_FILE_ARGUMENTS = ("file_path", "absolute_path")
_FOLDER_ARGUMENTS = ("dir_path", "path", "directory")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:[\\/]")
_SEPARATOR = re.compile(r"[/\\]")


def folder_of(path: Path, chat: Chat) -> str:
    """Empty if nothing tells it."""
    wanted, touched = text_in(chat.header, "projectHash"), list(_touched(chat))
    return (
        _with_hash(wanted, touched)
        or _with_hash(wanted, _known_folders(path.absolute()))
        or _from_neighbours(wanted, _chats_folder(path.absolute()))
        or _common_folder(touched)
    )


def name_for(project_hash: str) -> str:
    """For a project whose folder nothing tells."""
    return f"gemini-{project_hash[:8]}"


def hash_of(folder: str) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()


def _chats_folder(chat_file: Path) -> Path:
    """A subagent's chat lies one folder deeper."""
    return next((f for f in chat_file.parents[:2] if f.name == "chats"), chat_file.parent)


def _with_hash(wanted: str, paths: Iterable[str]) -> str:
    """The one among these folders and their parents."""
    for path in paths:
        for end in (len(path), *(found.start() for found in _SEPARATOR.finditer(path))):
            if hash_of(path[:end]) == wanted:
                return path[:end]
    return ""


def _known_folders(chat_file: Path) -> Iterator[str]:
    for parent in chat_file.parents[:3]:
        with suppress(OSError, ValueError):
            yield (parent / ".project_root").read_text("utf-8-sig").strip()
    yield from object_in(read_object(config_folder() / "projects.json"), "projects")
    yield from read_object(config_folder() / "trustedFolders.json")
    yield str(Path.home())
    with suppress(OSError):
        yield os.getcwd()


@lru_cache(maxsize=64)
def _from_neighbours(wanted: str, chats: Path) -> str:
    for path in sorted(chats.glob("session-*.json*")):
        with suppress(OSError):
            if found := _with_hash(wanted, _touched(read_chat(path, Tally()))):
                return found
    return ""


def _touched(chat: Chat) -> Iterator[str]:
    """The folders in which file tools succeeded. Gemini keeps those inside its workspace."""
    for message in chat.messages.values():
        for call in objects_in(message.get("toolCalls")):
            for name in (*_FILE_ARGUMENTS, *_FOLDER_ARGUMENTS):
                path = text_in(call, "args", name)
                if name == "file_path":  # which may be relative
                    path = text_in(call, "resultDisplay", "filePath") or path
                if _ABSOLUTE.match(path) and call.get("status") == "success":
                    yield _parent(path) if name in _FILE_ARGUMENTS else path.rstrip("/\\")


def _common_folder(folders: list[str]) -> str:
    paths = ntpath if any("\\" in folder for folder in folders) else posixpath
    with suppress(ValueError):  # there are none, or they are on different drives
        return str(paths.commonpath(folders)).rstrip("/\\")
    return ""


def _parent(path: str) -> str:
    return path[: max(path.rfind("/"), path.rfind("\\"), 0)]
