"""Where the `memlog` command begins.

Importing typer takes longer than a search does, so a running worker is offered a search first.
"""

import os
import sys
import time

from memlog import loopback

_SECONDS = 4.0  # a little more than a hybrid search waits for the vectors


def main() -> None:
    if sys.argv[1:2] == ["search"] and (printed := _searched_by_worker(sys.argv[2:])):
        warnings, _, results = printed.decode().partition("\0")
        sys.stderr.write(warnings)
        try:
            print(results, end="", flush=True)
        except BrokenPipeError:  # as after `| head`
            os._exit(1)
        return
    from memlog.cli import app

    app.main()


def _searched_by_worker(arguments: list[str]) -> bytes | None:
    home = os.path.expanduser(os.environ.get("MEMLOG_HOME") or "~/.memlog")
    if sys.stdout.encoding != "utf-8" or not (worker := loopback.find(home, "worker")):
        return None
    try:
        folder = os.getcwd()
    except OSError:
        return None
    styled = "styled" if sys.stdout.isatty() and sys.platform != "win32" else ""
    fields = folder, repr((time.timezone, time.altzone, time.tzname)), styled, *arguments
    return loopback.post(worker, "/search-command", os.fsencode("\0".join(fields)), _SECONDS)
