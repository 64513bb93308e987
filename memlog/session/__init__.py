"""The fold: from a session's events to all that is known of it. Pure, with no SQL or clock."""
