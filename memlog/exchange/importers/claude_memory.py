"""Claude Code's own memory, `PROJECT/memory/*.md`. Each file is a memory, and is only read."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from memlog import clock
from memlog.agents.claude_code.files import NAME, folder_behind
from memlog.capture.gate import Gate
from memlog.capture.memory_files import KEY, id_of, last_version
from memlog.capture.redaction.private_text import without_private
from memlog.capture.redaction.screening import screen
from memlog.events import Event, MemoryRemembered, MemoryRemoved, Place
from memlog.jsonl import Tally
from memlog.places import observe

_INDEX = "MEMORY.md"
_PROJECT = re.compile(r"(?:[A-Z]-)?-[A-Za-z0-9-]+")  # a path with dashes
_FRONT_MATTER = re.compile(r"\A---\n(.*?)^---$", re.DOTALL | re.MULTILINE)
_POINTER = re.compile(r"^[-*] \[[^\]\n]*\]\((?:\./)?([^)\n]+)\)[ :\u2013\u2014-]*(.*)\n?", re.M)


def is_memory(file: Path) -> bool:
    return file.suffix == ".md" and _is_memory_folder(file.absolute().parent)


def read_in(gate: Gate, file: Path, tally: Tally) -> bool:
    """A file counts again once it reads otherwise than it last did, unless that is forgotten."""
    if not is_memory(file):
        return False
    if not (place := _place(file.absolute().parent)):
        tally.reject(file, "no transcript beside it, and no folder here, tells its project")
        return True
    stat, memory = file.stat(), screen(_memory(file), gate.redactor)
    last = _latest(gate, place).get(memory.name)
    key = f"{KEY}{stat.st_ino}-{stat.st_mtime_ns}"  # one version of one file, without its text
    at = min(stat.st_mtime_ns // 1000, clock.now())
    if last:
        at = max(at, last.at + 1)
        # Its line in the index has changed, or another copy of the file was read in between.
        if any(row.payload is not None for row in gate.log.outlines(keys=[key])):
            key += f"-{at}"
    id_ = id_of(place, memory.name)
    event = Event(key=key, at=at, agent=NAME, turn=id_, place=place, body=memory)
    tally.events += 1
    if not memory.value:
        tally.new += gate.capture(_removal(last))
    elif not ((last and last.body == memory) or _is_forgotten(gate, id_, stat.st_ino, last)):
        tally.new += gate.capture([event])
    return True


def _is_forgotten(gate: Gate, id_: str, inode: int, last: Event | None) -> bool:
    named = gate.log.outlines(keys=[last.key] if last else ())
    versions = *last_version(gate.log, id_, inode), *named
    return any(map(gate.log.tombstones().in_force.covers, versions))


def follow_deletions(gate: Gate, paths: Sequence[Path], tally: Tally) -> None:
    """Remove the memories whose files have gone from the memory folders among these."""
    inside = (
        folder for path in paths if path.is_dir() for folder in (path, *path.glob("**/memory"))
    )
    for folder in filter(_is_memory_folder, map(Path.absolute, inside)):
        if place := _place(folder):
            for name, last in _latest(gate, place).items():
                if not (folder / name).exists():
                    tally.new += gate.capture(_removal(last))


def _is_memory_folder(folder: Path) -> bool:
    return folder.name == "memory" and bool(
        _PROJECT.fullmatch(folder.parent.name) or any(folder.parent.glob("*.jsonl"))
    )


def _place(folder: Path) -> Place | None:
    return observe(folder_behind(folder.parent))


def _memory(file: Path) -> MemoryRemembered:
    """What the index says of another file goes with that file."""
    text, index = _read(file), file.with_name(_INDEX)
    front = match[1] if (match := _FRONT_MATTER.match(text)) else ""
    body = _FRONT_MATTER.sub("", text).strip()
    if file == index:
        body = _POINTER.sub(lambda line: "" if (file.parent / line[1]).is_file() else line[0], body)
        has_content = any(line.strip() and line[0] != "#" for line in body.split("\n"))
        parts = [body.strip() if has_content else ""]
    else:
        gist = dict(_POINTER.findall(_read(index) if index.is_file() else "")).get(file.name, "")
        parts = [_field(front, "description"), body]
        parts += [gist] if gist.casefold() not in " ".join(parts).casefold() else []
    return MemoryRemembered(
        name=file.name,
        value="\n\n".join(filter(None, parts)),
        category="project_context",
        author="agent",
        tags=tuple(filter(None, [_field(front, "type")])),
    )


def _read(file: Path) -> str:
    """Private text goes first, since a line that is picked out would lose the tags around it."""
    return without_private(file.read_text("utf-8-sig", "replace")).strip()


def _field(front_matter: str, name: str) -> str:
    """With any further lines that are indented more than its name."""
    found = re.search(rf"^( *){name}: *(?:[>|]-?$)?(.*(?:\n\1 +.*)*)", front_matter, re.MULTILINE)
    return " ".join(found[2].split()).strip("\"'") if found else ""


def _latest(gate: Gate, place: Place) -> dict[str, Event]:
    """By file name, the last that this home read from the folder's files: a value, or its end."""
    latest: dict[str, Event] = {}
    names: dict[str, str] = {}
    for event in gate.log.events(key_prefix=KEY, origin=gate.log.origin):
        if event.place and event.place.path == place.path:
            if isinstance(event.body, MemoryRemembered):
                names[event.key] = event.body.name
            if name := names.get(event.key.removesuffix("/removed")):
                latest[name] = event
    return latest


def _removal(last: Event | None) -> Iterator[Event]:
    if last and isinstance(last.body, MemoryRemembered):
        body = MemoryRemoved(keys=(last.key,), reason="forgotten")
        yield replace(last, key=f"{last.key}/removed", at=last.at + 1, body=body, seq=0, origin="")
