"""What an installation may lack, since some platforms have no wheels for it."""

from functools import cache
from importlib.util import find_spec


@cache
def why_no_vectors() -> str:
    """Empty where they can run."""
    if absent := [name for name in ("chromadb", "onnxruntime") if not find_spec(name)]:
        return (
            f"This installation lacks {' and '.join(absent)}, so only keyword search works. "
            "Where they can be had, install memlog with its `vectors` extra."
        )
    return ""
