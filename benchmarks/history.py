"""A long history, made by varying real sessions: other ids, times, projects, names and numbers."""

import itertools
import json
import re
import uuid
import zlib
from collections.abc import Iterator
from pathlib import Path

from memlog import clock

PROJECTS = 300
MAIN = "main-project"  # which has half of all sessions

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|toolu_\w+")
_CALL = re.compile(r'"tool_use_id":"([^"]+)')
_TIME = re.compile(r'(?<="timestamp":")[^"]+')
_NAME_OR_NUMBER = re.compile(r"(?<= )(?:[a-z]+[A-Z]\w+|[A-Z][a-z]+[A-Z]\w+|\d+(?= ))")
_SYLLABLES = ["".join(pair) for pair in itertools.product("BDFGKLMNPRSTVZ", "aeiou")]


def sessions(folder: Path, root: Path) -> Iterator[tuple[str, int]]:
    """Endless transcripts of projects under `root`, each with its number of tool calls."""
    originals = [path.read_text("utf-8") for path in sorted(folder.glob("transcripts/*/*.jsonl"))]
    for number, original in enumerate(itertools.cycle(originals)):
        project = MAIN if number % 2 == 0 else f"project-{number // 2 % (PROJECTS - 1)}"
        text = _varied(original, number // len(originals), root / project)
        yield text, len(set(_CALL.findall(text)))


def once(folders: list[Path], project: Path) -> Iterator[tuple[str, int]]:
    """Every transcript in these folders, moved to one project."""
    for path in sorted(path for folder in folders for path in folder.glob("**/*.jsonl")):
        if '"cwd":' in (text := path.read_text("utf-8")):
            yield _varied(text, 0, project), len(set(_CALL.findall(text)))


def _varied(text: str, round_: int, project: Path) -> str:
    suffix = _SYLLABLES[round_ % len(_SYLLABLES)]

    def renamed(match: re.Match[str]) -> str:
        if match[0].isdigit():
            return str(int(match[0][:9]) + round_)
        return match[0] + suffix * (zlib.crc32(f"{match[0]}{round_}".encode()) % 2)

    folder = json.loads(re.search(r'"cwd":("[^"]*")', text)[1])
    text = _ID.sub(lambda m: str(uuid.uuid5(uuid.NAMESPACE_OID, f"{m[0]}{round_}")), text)
    text = _TIME.sub(lambda m: clock.to_iso(clock.from_iso(m[0]) + round_ * clock.DAY), text)
    return _NAME_OR_NUMBER.sub(renamed, text).replace(folder, str(project))
