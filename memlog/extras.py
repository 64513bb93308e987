"""What an installation may lack, since some platforms have no wheels for it."""

from functools import cache
from importlib.util import find_spec


def how_to_add(extra: str) -> str:
    """By its path: on a package index, the name memlog is somebody else's."""
    return (
        f"run `pipx install --force '.[{extra}]'` in your clone of memlog, or the same with the "
        "tool that installed it"
    )


@cache
def why_no_vectors() -> str:
    """Empty where they can run."""
    if absent := [name for name in ("chromadb", "onnxruntime") if not find_spec(name)]:
        return (
            f"This installation lacks {' and '.join(absent)}, so only keyword search works. "
            f"Where they can be had, {how_to_add('vectors')}."
        )
    return ""
