"""What the Claude Code plugin runs: `memlog-plugin EVENT` for a hook, and `memlog-plugin mcp`.

Whatever `memlog install` has wired too is left to that, so that nothing happens twice. This runs
for every tool call, so it imports little, and knows where Claude Code's settings are by heart.
"""

import json
import os
import shlex
import sys
from contextlib import suppress

from memlog.capture import hook

_ANY_SHAPE = (OSError, ValueError, LookupError, TypeError, AttributeError)


def main() -> None:
    wanted = sys.argv[-1]
    if wanted == "mcp":
        _serve()
    elif not _has_hook(wanted):
        sys.argv[1:] = ["~/.memlog", "claude-code", wanted]
        hook.main()


def _has_hook(event: str) -> bool:
    """One whose Python is gone does nothing, and doesn't count."""
    folder = os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
    with suppress(*_ANY_SHAPE), open(f"{folder}/settings.json", "rb") as file:
        for group in json.load(file)["hooks"][event]:
            for entry in group.get("hooks", ()):
                if "# memlog hook" in str(entry):
                    command = entry["command"]
                    return os.path.exists(command if "args" in entry else shlex.split(command)[0])
    return False


def _serve() -> None:
    from mcp.server import MCPServer

    from memlog.agents.claude_code.wiring import has_server
    from memlog.home import Home
    from memlog.server.mcp import serve

    if has_server():
        MCPServer("memlog", log_level="WARNING").run()  # with no tools
    else:
        serve(Home())
