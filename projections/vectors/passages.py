"""What is embedded of a record. A change here needs a new `ledger.VERSION`."""

import hashlib

from memlog.projections.records import Record

_CHARACTERS = 1000  # about the 256 tokens that the default model reads
MAX_PASSAGES = 4


def passages(record: Record) -> list[str]:
    """Raw tool text and routine notes are left to the keyword index: embedding is slow."""
    if record.kind == "observation" and record.author == "rules" and record.weight < 2:
        return []
    text = record.wording[: _CHARACTERS * MAX_PASSAGES]
    return [text[start : start + _CHARACTERS] for start in range(0, len(text), _CHARACTERS)]


def digest(model: str, passage: str) -> str:
    return hashlib.blake2b(f"{model}\0{passage}".encode(), digest_size=16).hexdigest()
