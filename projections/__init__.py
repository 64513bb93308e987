"""Everything that anyone reads. Each part can be deleted, and is rebuilt from the log."""
