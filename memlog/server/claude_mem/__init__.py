"""The routes of claude-mem's worker, for the scripts that were written against it."""
