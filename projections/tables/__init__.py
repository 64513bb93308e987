"""Sessions, prompts, replies, observations, memories and projects, as SQL tables."""
