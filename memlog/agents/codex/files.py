"""Where Codex keeps things."""

import glob
import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from memlog import clock, jsonl
from memlog.agents.reader import record_at

NAME = "codex"

_SUBAGENT = re.compile(rb'agent_(?:thread_)?id\\?":\s?\\?"([0-9a-f-]{36})')


def config_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def transcript_folder() -> Path:
    return config_folder() / "sessions"


def header(transcript: Path) -> jsonl.Json:
    match record_at(transcript):
        case {"type": "session_meta", "payload": dict(about)}:
            return about
    return {}


def thread_of(transcript: Path) -> str:
    return transcript.name.partition(".")[0][-36:]


def reverted_from(transcript: Path, about: jsonl.Json) -> int:
    """Going back starts a new file, whose header says where the earlier one was left."""
    match about.get("history_base"):
        case {"thread_id": str(thread), "end_byte_offset": int(offset)}:
            days = transcript.parent.parent.parent.parent.glob("[0-9]*/*/*")
            for folder in (transcript.parent, *days):
                for earlier in folder.glob(f"rollout-*{glob.escape(thread)}.jsonl*"):
                    if time := jsonl.text_in(record_at(earlier, offset), "timestamp"):
                        return clock.from_iso(time)
    return 0


def names(transcript: Path) -> dict[str, str]:
    """The latest of each thread, from the index that lies above the transcripts."""
    for folder in transcript.absolute().parents[:5]:
        if (index := folder / "session_index.jsonl").is_file():
            return _names_in(index, index.stat().st_mtime_ns)
    return {}


@lru_cache(maxsize=1)
def _names_in(index: Path, _changed: int) -> dict[str, str]:
    found = {}
    for _, line in jsonl.lines(index):
        with suppress(ValueError):
            entry = jsonl.parse_object(line)
            found[jsonl.text_in(entry, "id")] = jsonl.text_in(entry, "thread_name")
    return found


def companions(transcript: Path) -> list[Path]:
    """Each subagent has a transcript of its own, filed under the day on which it started."""
    family = [transcript]
    for parent in family:  # which grows, as subagents start their own
        sessions = parent.parent.parent.parent.parent
        for thread in _subagents(parent):
            found = sessions.glob(f"[0-9]*/*/*/rollout-*-{thread}.jsonl")
            family += [path for path in found if path not in family]
    return family[1:]


def _subagents(transcript: Path) -> list[str]:
    with suppress(OSError, ValueError):
        if transcript.is_file():
            lines = (line for _, line in jsonl.lines(transcript))
            return sorted({found.decode() for line in lines for found in _SUBAGENT.findall(line)})
    return []
