"""Reading the memory: search, timelines, and the context for a new session."""
