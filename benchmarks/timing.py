"""Timing and weighing processes, and printing the figures."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil

EMPTY = [sys.executable, "-I", "-S", "-c", "pass"]


def say(what, figure):
    print(f"{what:<52} {figure}", flush=True)


def timed(box, command, stdin=b""):
    """Wall and CPU seconds of a process and the children that it awaits."""
    began = time.perf_counter()
    process = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=box.env, cwd=box.project
    )
    with process.stdin:
        process.stdin.write(stdin)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime


def weighed(box, *command):
    """Wall seconds, and the peak megabytes of it and its children: in all, and without files."""
    began, peak, own_peak = time.perf_counter(), 0, 0
    process = psutil.Popen(command, env=box.env, cwd=box.project, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [each.memory_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(each.rss for each in family))
            own_peak = max(own_peak, sum(each.rss - each.shared for each in family))
        time.sleep(0.1)
    assert process.returncode == 0, command
    return time.perf_counter() - began, peak / 1e6, own_peak / 1e6


def ratio(box, what, runs, cpu=False):
    """`runs` gives commands with their input."""
    pairs = []
    for command, stdin in runs:
        time.sleep(0.15)  # for the worker to finish with the one before
        pairs.append((timed(box, EMPTY)[cpu], timed(box, command, stdin)[cpu]))
    empty, ours = map(statistics.median, zip(*pairs, strict=True))
    say(what, f"{ours / empty:.1f}× ({ours * 1000:.0f} ms against {empty * 1000:.1f})")


def milliseconds(action):
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def p95(what, actions):
    say_spread(what, list(map(milliseconds, actions)))


def say_spread(what, times):
    slow, usual = statistics.quantiles(times, n=20)[-1], statistics.median(times)
    say(what, f"p95 {slow:.0f} ms, median {usual:.0f}")
