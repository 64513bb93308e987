"""Runs `memlog` in forks of a process that has imported the slow parts, to keep the suite short."""

import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import time
from functools import cache
from pathlib import Path

_in_use = threading.Lock()


def run(arguments, cwd, env, timeout):
    """None where only a new interpreter will do."""
    changes_python = env.get("LANG") != "C.UTF-8" or any(n.startswith("PYTHON") for n in env)
    if changes_python or not hasattr(os, "fork") or not _in_use.acquire(blocking=False):
        return None
    try:
        with tempfile.TemporaryDirectory() as folder:
            request = json.dumps([arguments, str(cwd), env, timeout, folder], default=str)
            print(request, file=_parent().stdin, flush=True)
            status = int(_parent().stdout.readline())
            printed = (Path(folder, name).read_text("utf-8") for name in ("1", "2"))
            return subprocess.CompletedProcess(arguments, status, *printed)
    finally:
        _in_use.release()


@cache
def _parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-P", __file__], env={"LANG": "C.UTF-8"}, **pipes)


def _next_fork():
    """Returns only in a fork, with its request."""
    for request in sys.stdin:
        if not (pid := os.fork()):
            return json.loads(request)
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    sys.exit()


def _become(arguments, cwd, env, timeout, folder):
    signal.alarm(timeout)
    for number, path in enumerate((os.devnull, f"{folder}/1", f"{folder}/2")):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    os.chdir(cwd)
    sys.argv[1:] = arguments
    runpy.run_module("memlog", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    import gc

    import filelock  # noqa: F401
    import rich.progress  # noqa: F401

    import memlog.access
    import memlog.cli.entry
    import memlog.settings  # noqa: F401

    gc.freeze()
    _become(*_next_fork())
