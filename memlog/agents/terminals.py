"""Whether a person is at a client that says so nowhere: its terminal and its arguments tell."""

import os
import re
from contextlib import suppress

from memlog.agents.commands import MARK
from memlog.agents.delivery import Delivery
from memlog.jsonl import Json

_FOR_PROGRAMS = re.compile(r"-[a-z]*p|--(?:prompt|(?:experimental-)?acp|headless|server|stdio)")


def is_interactive(delivery: Delivery, payload: Json) -> bool:
    """`gemini -p` too takes the keyboard, to catch Ctrl+C."""
    *_, parent, job = delivery.surroundings
    if not job:
        return False
    import psutil

    with suppress(psutil.Error, OSError):
        client = psutil.Process(int(parent))
        if MARK in " ".join(client.cmdline()):  # the shell that ran the hook
            client = psutil.Process(client.ppid())
        options = (word.partition("=")[0] for word in client.cmdline())
        return os.getpgid(client.pid) == int(job) and not any(map(_FOR_PROGRAMS.fullmatch, options))
    return False
