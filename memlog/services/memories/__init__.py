"""Explicit memories: what a user or an agent asked memlog to remember."""

from memlog.services.memories.context import ContextBuilder
from memlog.services.memories.entries import MemoryCategory, MemoryEntry, MemoryStoreError
from memlog.services.memories.store import MemoryStore

__all__ = ["ContextBuilder", "MemoryCategory", "MemoryEntry", "MemoryStore", "MemoryStoreError"]
