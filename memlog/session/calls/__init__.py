"""What one tool call did, read from its structure: no model, git, file or clock."""
