"""The MCP server. Its descriptions are in every request to the model, so they are terse."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from memlog import __version__
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.records.framing import inert
from memlog.server.mcp.reading import Reading
from memlog.server.mcp.writing import Writing


def serve(home: Home) -> None:
    folder = os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
    reads, writes = Reading(home, folder), Writing(home, folder)
    server = MCPServer("memlog", version=__version__, log_level="WARNING")
    for tool in (reads.search, reads.timeline, reads.get_observations, reads.recall):
        _add(server, tool, read_only=True)
    for change in (writes.remember, writes.done, writes.correct):
        _add(server, change, read_only=False)
    server.run()


def _add(server: MCPServer[Any], tool: Callable[..., str], *, read_only: bool) -> None:
    @wraps(tool)
    def explained(**arguments: Any) -> str:
        try:
            return tool(**arguments)
        except MemlogError as error:
            raise ToolError(inert(str(error), 1000)) from None

    hints = ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False)
    description = " ".join((tool.__doc__ or "").split())
    server.tool(description=description, annotations=hints, structured_output=False)(explained)
