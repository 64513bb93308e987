"""The processes that stay: the worker, the vector process and the MCP server."""
