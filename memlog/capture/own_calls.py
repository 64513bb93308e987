"""memlog doesn't record its own use: memory would fill with echoes, and forgotten text return."""

import re

_TOOL = re.compile(r"(?:mcp_+)?(?:plugin_\w+_)?memlog[_.]")
_COMMAND = re.compile(
    r"(?:^|[;&|(\n])[ \t]*(?:\w+=\S*[ \t]+)*"
    r"(?:uv run |uvx |\S*python3? -m |[\w./~-]*/)?memlog[ \t]+"
    r"(?:search|show|timeline|context|file|memory|forget|correct|done|events|export|scan)\b"
)


def is_own_call(tool: str, command: str = "") -> bool:
    return bool(_TOOL.match(tool) or ("memlog " in command and _COMMAND.search(command)))
