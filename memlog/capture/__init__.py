"""From a hook to the log: the spool, ingest, and the gate that every event passes."""
