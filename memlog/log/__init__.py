"""The event store: the only truth, and the only thing to back up."""
