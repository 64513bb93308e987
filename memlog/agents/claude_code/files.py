"""Where Claude Code keeps things."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memlog.agents import folders
from memlog.agents.reader import first_records
from memlog.events import Place
from memlog.jsonl import parse_object, read_object, text_in

NAME = "claude-code"

_MAIN_FOLDER = re.compile(rb'"worktreeSession": ?(\{[^{}]*\})')
_PULL_REQUEST = re.compile(rb'"prUrl": ?"(https://[\w./-]+/([\w.-]+))/pull/')


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def transcript_folder() -> Path:
    return config_folder() / "projects"


def companions(transcript: Path) -> list[Path]:
    return sorted(transcript.with_suffix("").glob("subagents/**/agent-*.jsonl"))


def start_folder(cwd: str, transcript: Path) -> str:
    """The folder in which a session began, though `cwd` follows the agent's `cd`.

    A transcript lies under that folder's name with dashes, which is lossy, but enough to tell
    which part of `cwd` it is.
    """
    dashed, names = _dashed(cwd), map(_dashed, transcript.parts[-5:-1])
    ends = (len(name) for name in names if dashed.startswith(name))
    return cwd[: max((end for end in ends if cwd[end : end + 1] in "/\\"), default=len(cwd))]


def place_of(folder: str, transcript: Path) -> Place | None:
    """A pull request may go to any repository, so it tells only of a folder that has its name."""
    text = b"" if os.path.isdir(folder) else transcript.read_bytes()
    main_folder = ""
    with suppress(ValueError):
        if worktree := _MAIN_FOLDER.search(text):
            state = parse_object(worktree[1])
            if state.get("worktreePath") == folder:
                main_folder = text_in(state, "originalCwd")
    linked = ((url.decode(), name.decode()) for url, name in _PULL_REQUEST.findall(text))
    remotes = (url for url, name in linked if f"-{_dashed(name)}-" in f"{_dashed(folder)}-")
    return folders.place_of(folder, remote=next(remotes, ""), main_folder=main_folder)


def lead_of(team: str, transcript: Path) -> str:
    """Its session, for as long as the team exists."""
    config = transcript.parent.parent.parent / "teams" / Path(team).name / "config.json"
    return text_in(read_object(config), "leadSessionId")


def folder_behind(project: Path) -> str:
    """The folder for which one under `projects` is named, as its transcripts or this disk tell."""
    for transcript in sorted(project.glob("*.jsonl")):
        for cwd in filter(None, (text_in(record, "cwd") for record in first_records(transcript))):
            if _dashed(folder := start_folder(cwd, transcript)) == project.name:
                return folder
    drive = re.match("([A-Z])--", project.name)
    return next(_named(Path(f"{drive[1]}:\\" if drive else "/"), project.name), "")


def _named(folder: Path, name: str) -> Iterator[str]:
    if _dashed(str(folder)) == name:
        yield str(folder)
    with suppress(OSError):
        for inner in sorted(folder.iterdir()):
            if f"{name}-".startswith(f"{_dashed(str(inner))}-") and inner.is_dir():
                yield from _named(inner, name)


def _dashed(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)
