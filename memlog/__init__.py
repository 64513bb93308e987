"""Persistent memory for coding agents."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memlog.services.memories import (
        ContextBuilder,
        MemoryCategory,
        MemoryEntry,
        MemoryStore,
        MemoryStoreError,
    )

__version__ = "0.1.0"
__all__ = ["ContextBuilder", "MemoryCategory", "MemoryEntry", "MemoryStore", "MemoryStoreError"]


def __getattr__(name: str) -> object:
    """The public names load on first use, so that `import memlog` costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from memlog.services import memories

    return getattr(memories, name)
