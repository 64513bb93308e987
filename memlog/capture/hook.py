"""The hook: copy stdin to the spool, see that a worker will read it, and exit 0 whatever happens.

It runs under `python -I -S` for every tool call, so it parses nothing, and while a worker is up
it and `loopback` import only modules that are built in: `os` alone would add a tenth to its cost.
It knows the home's layout by heart for the same reason.
"""

import sys
import time

if sys.platform == "win32":
    import nt as system
else:
    import posix as system

if not __package__:  # the wired command puts only this file's folder on the path
    sys.path.append(__file__[: -len("/memlog/capture/hook.py")])

from memlog.loopback import (
    NO_WINDOW,
    child_environment,
    find,
    is_running,
    post,
    ring,
    runs_other_code,
    start_detached,
)

SPOOL_FORMAT = b"memlog-spool-1"
DISABLED = "Disabled"  # in place of the event's name, when only the session's id is kept
_ON = ("", "0", "false")  # values of MEMLOG_DISABLE
_WITH_A_SERVICE = ("codex", "opencode")
_UNSURE = (
    b'{"systemMessage": "memlog is not recording this session: it can\'t tell it from another '
    b'that was started with MEMLOG_DISABLE. Close that one, and start a new session."}'
)

# The events that get an answer, and the seconds to wait for the worker, then for a child.
DEADLINES = {
    "SessionStart": (1.5, 5.0),
    "SubagentStart": (0.5, 3.0),
    "PostToolUseFailure": (0.5, 3.0),
    "PostToolUse": (0.5, 0),
    "AfterTool": (0.5, 0),
    "UserPromptSubmit": (0.5, 0),
    "BeforeAgent": (0.5, 0),
}
_PROMPTS = ("UserPromptSubmit", "BeforeAgent")  # which also wait for a worker that is starting
_LONGEST_WAIT = 4  # for the worker, which leaves a child its time before the agent ends the hook
RESTART_DELAY = 5  # seconds between tries to start a worker that won't come up
STARTING = "run/worker.starting"  # a marker, which the worker removes once it is up


def main() -> None:
    """The last arguments are the home at the time of wiring, the agent, and the event's name."""
    try:
        home, agent, event = sys.argv[-3:]
        _handle(_home(home), agent, event)
    finally:
        system._exit(0)


def _handle(home: str, agent: str, event: str) -> None:
    payload = sys.stdin.buffer.read()
    wishes = _wishes(agent, event, payload)
    if not all(wish in _ON for wish in wishes):
        _spool(home, _delivery(agent, DISABLED, _session_id(payload)))
        if any(wish in _ON for wish in wishes):
            _say(_UNSURE)
        return
    delivery = _delivery(agent, event, payload)
    try:
        _spool(home, delivery)
    except OSError as error:
        _warn(event, f"can't write to its home ({error.strerror})")
        return
    worker = _worker(home)
    is_due = not worker and _is_starting(home)
    if not (worker or is_due):
        _start_worker(home)  # at once, to be up for the session's first prompt
    if event in DEADLINES:
        _answer(home, event, delivery, worker, is_due)
    if worker := worker or _worker(home):
        ring(worker[1])  # last, so that its other chores don't compete with the answer


def _wishes(agent: str, event: str, payload: bytes) -> list[str]:
    """The value of MEMLOG_DISABLE, in each terminal to which the session may belong."""
    own = _variable("MEMLOG_DISABLE")
    if agent in _WITH_A_SERVICE and (own not in _ON or event == "SessionStart"):
        return _ask_terminals(agent, event, payload) or [own]
    return [own]


def _worker(home: str) -> tuple[int, int, str] | None:
    """One that runs other code counts as none. The one that is then started replaces it."""
    return None if runs_other_code(home, "worker") else find(home, "worker")


def _delivery(agent: str, event: str, payload: bytes) -> bytes:
    of_claude = _variable("CLAUDE_CODE_ENTRYPOINT"), _variable("CLAUDE_CODE_SESSION_ATTENDED")
    clues = "\n".join(map(str, (*of_claude, system.getppid(), _job_at_keyboard())))
    ident = f"{time.time_ns() // 1000:017d}-{system.urandom(8).hex()}"
    fields = "\0".join((ident, agent, event, _variable("CLAUDE_PROJECT_DIR"), clues))
    return b"\0".join((SPOOL_FORMAT, fields.encode(errors="replace"), payload))


def _job_at_keyboard() -> int | str:
    """The terminal's foreground job, if that takes each key at once, as a full screen does."""
    if sys.platform == "win32":
        return ""
    try:
        with open("/dev/tty", "rb", 0) as terminal:
            import termios

            by_lines = termios.tcgetattr(terminal)[3] & termios.ICANON
            return "" if by_lines else system.tcgetpgrp(terminal.fileno())
    except Exception:
        return ""


def _session_id(payload: bytes) -> bytes:
    quoted = payload.partition(b'"session_id"')[2][:200].split(b'"')
    return quoted[1] if len(quoted) > 2 else b""


def _spool(home: str, delivery: bytes) -> None:
    name = delivery[:64].split(b"\0")[1].decode()
    draft = f"{home}/spool/.{name}"
    try:
        file = open(draft, "xb", opener=_private)  # noqa: SIM115
    except FileNotFoundError:
        _make_home(home)
        file = open(draft, "xb", opener=_private)  # noqa: SIM115
    try:
        with file:
            file.write(delivery)
            file.flush()
            system.fsync(file.fileno())
    except OSError:
        system.unlink(draft)
        raise
    system.rename(draft, f"{home}/spool/{name}")


def _answer(
    home: str, event: str, delivery: bytes, worker: tuple[int, int, str] | None, is_due: bool
) -> None:
    worker_seconds, child_seconds = DEADLINES[event]
    worker_seconds = max(worker_seconds, _wanted_wait())
    deadline = time.monotonic() + worker_seconds
    while is_due and event in _PROMPTS and not worker and time.monotonic() < deadline:
        time.sleep(0.01)
        worker = _worker(home)
    answer = None
    if worker:
        left = max(deadline - time.monotonic(), 0.001)
        answer = post(worker, f"/hook?until={time.time() + left}", delivery, left)
    if answer is None and child_seconds:
        answer = _ask_child(home, delivery, child_seconds)
    if answer is None:
        _warn(event, "could not give this session its context")
    else:
        _say(answer)


def _wanted_wait() -> float:
    try:
        return min(float(_variable("MEMLOG_HOOK_WAIT")), _LONGEST_WAIT)
    except ValueError:
        return 0


def _warn(event: str, trouble: str) -> None:
    if event == "SessionStart":
        _say(f'{{"systemMessage": "memlog {trouble}. Run `memlog doctor`."}}'.encode())


def _say(answer: bytes) -> None:
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


def _home(wired: str) -> str:
    home = _variable("MEMLOG_HOME") or wired
    if home[:1] != "/" and home[1:3] not in (":/", ":\\"):
        import os

        return os.path.abspath(os.path.expanduser(home))
    return home


def _private(path: str, flags: int) -> int:
    return system.open(path, flags, 0o600)


def _variable(name: str) -> str:
    if sys.platform == "win32":
        return system.environ.get(name, "")
    return system.environ.get(name.encode(), b"").decode(errors="surrogateescape")


# Below is the rare path, with no worker to ask, where the standard library's cost doesn't matter.


def _ask_child(home: str, delivery: bytes, seconds: float) -> bytes | None:
    import subprocess

    command = [
        sys.executable,
        "-P",
        "-m",
        "memlog.recall.context.answers",
        str(time.time() + seconds),
    ]
    try:
        child = subprocess.run(
            command,
            input=delivery,
            capture_output=True,
            timeout=seconds,
            cwd=home,
            env=child_environment(home),
            creationflags=NO_WINDOW,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return child.stdout if child.returncode == 0 else None


def _ask_terminals(agent: str, event: str, payload: bytes) -> list[str]:
    import subprocess

    command = [sys.executable, "-I", "-m", "memlog.capture.shared_service", agent, event]
    try:
        child = subprocess.run(
            command, input=payload, capture_output=True, timeout=2, creationflags=NO_WINDOW
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [word[1:] for word in child.stdout.decode().split()]


def _is_starting(home: str) -> bool:
    try:
        return abs(time.time() - system.stat(f"{home}/{STARTING}").st_mtime) < RESTART_DELAY
    except OSError:
        return False


def _start_worker(home: str) -> None:
    if not is_running(home, "worker") or runs_other_code(home, "worker"):
        from contextlib import suppress

        with suppress(OSError):  # which must not cost the session its context
            _make_home(home)
            open(f"{home}/{STARTING}", "wb", opener=_private).close()
            start_detached(home, "memlog.server.worker")


def _make_home(home: str) -> None:
    import os

    for folder in (home, f"{home}/spool", f"{home}/run"):
        os.makedirs(folder, 0o700, exist_ok=True)
