"""One memory on several machines, through the user's own PostgreSQL. `syncing` is the way in."""
