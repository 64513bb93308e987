"""Leaving alone what isn't memlog's in the settings of an agent."""

from pathlib import Path

from memlog.capture.jsonl import Json


def mentions_memlog(path: Path) -> bool:
    """A file that we never wrote to must not stop `uninstall`, even if we can't parse it."""
    try:
        return b"memlog" in path.read_bytes()
    except OSError:
        return False


def merged_server(old: object, entry: Json | None) -> Json | None:
    """Our entry, with what the user has added to it, such as approvals and variables."""
    if not (entry and isinstance(old, dict)):
        return entry
    variables = old["env"] if isinstance(old.get("env"), dict) else {}
    return old | entry | {"env": variables | entry["env"]}
