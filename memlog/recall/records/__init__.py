"""Reading what is stored: a record, a session, a file, a timeline."""
