"""What is embedded of a record. A change here needs a new `ledger.VERSION`."""

import hashlib

from memlog.projections.records import Record
from memlog.session.calls.reading import MILESTONE, RESULT

_CHARACTERS = 1000  # about the 256 tokens that the default model reads
_PASSAGES = 2


def passages(record: Record) -> list[tuple[str, bool]]:
    """What was said, and what was decided or committed. Calls are found by their words.

    Each comes with whether it is a lesson or a memory.
    """
    is_plain_call = (
        record.author == "rules" and record.kind == "observation" and not record.corrected
    )
    if record.weight < (MILESTONE if is_plain_call else RESULT) or record.type == "compaction":
        return []
    text = record.wording[: _CHARACTERS * _PASSAGES]
    parts = [text[start : start + _CHARACTERS] for start in range(0, len(text), _CHARACTERS)]
    lessons = record.facts if record.kind in ("prompt", "reply") else []
    return [(part, record.kind == "memory") for part in parts] + [(each, True) for each in lessons]


def digest(model: str, passage: str) -> str:
    return hashlib.blake2b(f"{model}\0{passage}".encode(), digest_size=16).hexdigest()
