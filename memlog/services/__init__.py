"""What the CLI, the routes and the MCP tools do, beyond parsing and printing."""
