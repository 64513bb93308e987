"""The optional model pass: one call for each finished turn, whose answer becomes an event."""

TOPIC = "distiller"  # of its problems
