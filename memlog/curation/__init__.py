"""What a user, or an agent in their place, does to the memory: keep, correct and forget."""
