"""What is kept ready to be told at once: the commands that work, and an index of the work."""
