"""Firing a wired hook for real, without leaving anything in the user's memory."""

import json
import subprocess
import tempfile

from memlog import loopback
from memlog.capture import spool
from memlog.home import Home

_SECONDS = 15


def fire_hook(command: str) -> bool:
    """Whether the shell command put a payload in the spool of a scratch home."""
    with tempfile.TemporaryDirectory(prefix="memlog-doctor-") as scratch:
        home = Home(scratch).create()
        # With no session the payload asks for no answer, and with the lock held no worker starts.
        payload = json.dumps({"fired_by": "memlog doctor"}).encode()
        with home.lock("worker"):
            try:
                subprocess.run(
                    ["sh", "-c", command],
                    input=payload,
                    capture_output=True,
                    timeout=_SECONDS,
                    env=loopback.child_environment(scratch),
                )
            except subprocess.TimeoutExpired:
                return False
        return any(spool.read(path).payload == payload for path in spool.waiting(home))
