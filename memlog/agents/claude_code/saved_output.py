"""Output that Claude Code keeps in a file.

A transcript may name any path, so only a file where the client itself would put one is read.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from memlog.agents.claude_code.files import transcript_folder

_EACH_END = 256 << 10  # far more than is stored, since redaction needs to see what is around it
_SEPARATOR = re.compile(r"[/\\]")


def long_output(named: str, transcript: Path) -> str:
    """From `PROJECT/SESSION/tool-results/`, which may have moved along with the transcript."""
    ending = _SEPARATOR.split(named)[-3:]
    if len(ending) < 3 or ending[1] != "tool-results" or ".." in ending:
        return ""
    sessions = (folder.parent for folder in transcript.parents if folder.name == "subagents")
    project = next(sessions, transcript).parent
    beside = _read_within(project, project.joinpath(*ending)) if transcript.is_file() else ""
    return beside or _read_within(transcript_folder(), Path(named))


def background_output(named: str, session: str, task: str) -> str:
    """From `claude-UID/PROJECT/SESSION/tasks/` among the temporary files."""
    path = Path(named)
    is_its = path.parts[-3:] == (session, "tasks", f"{task}.output") and len(path.parts) > 5
    if is_its and path.is_absolute() and re.fullmatch(r"claude(-\d+)?", path.parts[-5]):
        return _read_within(path.parents[4], path)
    return ""


def _read_within(folder: Path, path: Path) -> str:
    """Empty unless it is a plain file that neither a link nor `..` leads to from the folder."""
    with suppress(OSError, ValueError, RuntimeError):
        if path.resolve() == folder.resolve() / path.relative_to(folder) and path.is_file():
            with path.open("rb") as file:
                data = file.read(_EACH_END)
                if os.fstat(file.fileno()).st_size > 2 * _EACH_END:
                    file.seek(-_EACH_END, os.SEEK_END)
                    # Whole lines, as half of a secret could not be known for one.
                    data = data.rpartition(b"\n")[0] + b"\n" + file.read().partition(b"\n")[2]
                return (data + file.read(_EACH_END)).decode("utf-8-sig", "replace").rstrip()
    return ""
