"""A summary of each session, current after every turn, since a killed one never says it ended."""
