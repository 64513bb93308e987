"""Keeping a redacted call within its size, in such a way that it stays redacted."""

from typing import Any

from memlog.capture.redaction.redactor import Redactor
from memlog.capture.redaction.trimming import LIMIT, trim

INPUT_LIMIT = 32_000
_PLAN_LIMIT = INPUT_LIMIT - 1000
_SHORTEST = 200
# What an action promises, and so is never dropped from an input.
_PROMISED = {"command", "description", "file_path", "pattern", "path", "url", "query", "plan"}
_PROMISED |= {"answers", "prompt"}
# In turn: the items that a list or an object keeps, and by what a string's limit is divided.
_TIGHTENINGS = ((None, 1), (256, 1), (64, 1), (64, 4), (16, 4), (16, 16), (4, 32), (0, 32))


def cut(redacted: str, redactor: Redactor, limit: int = LIMIT) -> str:
    """A cut can leave half of something that now looks secret, so its result is redacted too."""
    room = limit
    kept = redacted
    while len(kept) > limit:
        if room < _SHORTEST // 2:
            return _gap(len(redacted), "characters")
        kept = redactor.text(trim(redacted, room))
        room = room * 3 // 4
    return kept


def bounded_input(redacted: dict[str, Any], redactor: Redactor) -> dict[str, Any]:
    """Lists and objects lose their ends, and then strings their middles, until the whole fits."""
    if _size(redacted) <= LIMIT:
        return redacted
    for items, share in _TIGHTENINGS:
        optional = [key for key in redacted if key not in _PROMISED]
        dropped = set(optional[items:]) if items is not None else set()
        kept = {
            cut(key, redactor): _shrunk(
                value, redactor, items, (_PLAN_LIMIT if key == "plan" else LIMIT) // share
            )
            for key, value in redacted.items()
            if key not in dropped
        }
        if dropped:
            kept["…"] = _gap(len(dropped), "items")
        if _size(kept) <= INPUT_LIMIT:
            break
    return kept


def _shrunk(value: Any, redactor: Redactor, items: int | None, characters: int) -> Any:
    if isinstance(value, str):
        return cut(value, redactor, characters)
    if isinstance(value, list):
        head = [_shrunk(item, redactor, items, characters) for item in value[:items]]
        return head if len(head) == len(value) else [*head, _gap(len(value) - len(head), "items")]
    if isinstance(value, dict):
        keys = list(value)[:items]
        kept = {
            cut(key, redactor): _shrunk(value[key], redactor, items, characters) for key in keys
        }
        dropped = len(value) - len(keys)
        return kept | {"…": _gap(dropped, "items")} if dropped else kept
    return value


def _size(value: Any) -> int:
    """About its length as JSON."""
    if isinstance(value, dict):
        return 2 + sum(len(key) + 3 + _size(item) for key, item in value.items())
    if isinstance(value, list):
        return 2 + sum(map(_size, value))
    return len(str(value)) + 3


def _gap(count: int, things: str) -> str:
    return f"[… {count} {things} cut …]"
