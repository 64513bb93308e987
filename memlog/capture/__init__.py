"""Every way in: the hook, its spool, a reader for each source, and the gate that all pass."""
