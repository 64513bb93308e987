"""Persistent memory for coding agents."""

TYPE_CHECKING = False  # the hook imports this package, and `typing` would double its cost

if TYPE_CHECKING:
    from memlog.memories import (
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
    from memlog import memories

    return getattr(memories, name)
