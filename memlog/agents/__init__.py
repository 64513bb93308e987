"""The coding agents that memlog serves. Each is one folder, and one line in the registry."""
