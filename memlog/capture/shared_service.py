"""Whose `MEMLOG_DISABLE` counts, where a service runs the hooks for all of an agent's terminals.

Its variables are those of the terminal that happened to start it. The hook runs this as a child,
with the names of the agent and the event as arguments, and the payload as the input.
"""

import json
import os
import sys
from contextlib import suppress

import psutil

_SERVICE = {"--managed-daemon", "--service"}
_NO_TERMINAL = {"app-server", "serve", "exec"}


def wishes(agent: str, event: str, folder: str) -> set[str]:
    """The variable's value in each client to which the session may belong. Empty if it is ours."""
    ancestors = psutil.Process().parents()[:3]  # the hook, perhaps a shell, and the agent
    if not any(_SERVICE.intersection(ancestor.cmdline()) for ancestor in ancestors):
        return set()
    if event != "SessionStart":  # which has decided it, while the terminal was sure to be there
        return {""}
    here: set[str] = set()
    elsewhere: set[str] = set()
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            is_client = process.info["name"].removesuffix(".exe") == agent
            if is_client and _NO_TERMINAL.isdisjoint(process.cmdline()):
                is_here = process.cwd() == os.path.realpath(folder)
                wish = process.environ().get("MEMLOG_DISABLE", "")
                (here if is_here else elsewhere).add(wish)
    return here or elsewhere


if __name__ == "__main__":
    found = wishes(sys.argv[1], sys.argv[2], json.load(sys.stdin.buffer)["cwd"])
    print(*(f"={wish}" for wish in found))
