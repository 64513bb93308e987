"""Cutting long tool text down to what is worth keeping for years."""

LIMIT = 8000


def trim(text: str, limit: int = LIMIT) -> str:
    """The head and the tail, within `limit`. Trimming twice changes nothing."""
    if len(text) <= limit:
        return text
    keep = (limit - 40) // 2
    return f"{text[:keep]}\n[… {len(text) - 2 * keep} characters cut …]\n{text[-keep:]}"
