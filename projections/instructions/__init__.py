"""Standing instructions: what a person has said about how to work, whatever the task."""
