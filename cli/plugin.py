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
    wanted, installed = sys.argv[-1], _installed_homes()
    home = next(iter(installed.values()), "~/.memlog")  # an older install may lack some hooks
    if wanted == "mcp":
        _serve(home, bool(installed))
    elif wanted not in installed:
        sys.argv[1:] = [home, "claude-code", wanted]
        hook.main()


def _installed_homes() -> dict[str, str]:
    """By event. A hook whose Python or memlog is gone does nothing, and doesn't count."""
    folder, homes = os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"), {}
    with suppress(*_ANY_SHAPE), open(f"{folder}/settings.json", "rb") as file:
        for event, groups in json.load(file)["hooks"].items():
            entries = (entry for group in groups for entry in group.get("hooks", ()))
            for entry in (entry for entry in entries if "# memlog hook" in str(entry)):
                command = entry["command"]
                words = [command, *entry["args"]] if "args" in entry else shlex.split(command)
                python, _, _, _, _, hook_folder, home, *_ = words
                if os.path.exists(python) and os.path.exists(f"{hook_folder}/hook.py"):
                    homes[event] = home
    return homes


def _serve(home: str, is_installed: bool) -> None:
    from mcp.server import MCPServer

    from memlog.agents.claude_code.wiring import has_server
    from memlog.home import Home
    from memlog.server.mcp import serve

    if is_installed and has_server():
        MCPServer("memlog", log_level="WARNING").run()  # with no tools
    else:
        serve(Home(os.environ.get("MEMLOG_HOME") or home))
