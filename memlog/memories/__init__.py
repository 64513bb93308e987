"""Explicit memories: what a user or an agent asked memlog to remember."""

from memlog.memories.context import ContextBuilder
from memlog.memories.entries import MemoryCategory, MemoryEntry, MemoryStoreError
from memlog.memories.store import MemoryStore

__all__ = ["ContextBuilder", "MemoryCategory", "MemoryEntry", "MemoryStore", "MemoryStoreError"]
