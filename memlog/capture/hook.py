"""The hook: copy stdin to the spool, see that a worker will read it, and exit 0 whatever happens.

It runs under `python -I -S` for every tool call, so it parses nothing, and while a worker is up
it imports only modules that are built in: `os` alone would add a tenth to its cost. It knows the
home's layout by heart for the same reason. The rest of memlog borrows its process helpers.
"""

import _socket
import sys
import time

if sys.platform == "win32":
    import msvcrt
    import nt as system
else:
    import fcntl
    import posix as system

SPOOL_FORMAT = b"memlog-spool-1"
DISABLED = "Disabled"  # in place of the event's name, when only the session's id is kept

# The events that get an answer, and the seconds to wait for the worker, then for a child.
DEADLINES = {"SessionStart": (1.5, 5.0), "PostToolUseFailure": (0.5, 3.0)}
RESTART_DELAY = 5  # seconds between tries to start a worker that won't come up

_PASSED_ON = (  # names, and with an underscore at the end, the starts of names
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_", "TZ", "TMPDIR", "XDG_", "MEMLOG_", "HF_"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_", "REQUESTS_CA_BUNDLE"),
    *("CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"),
    *("SYSTEMROOT", "USERPROFILE", "PATHEXT", "TEMP", "TMP", "APPDATA", "LOCALAPPDATA"),
)
_MODEL_ACCESS = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_AUTH_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
)
# Or glibc keeps what each thread has freed, and an idle worker holds twice the memory.
_THRIFTY_MALLOC = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "131072"}


def main() -> None:
    """The last arguments are the home at the time of wiring, the agent, and the event's name."""
    try:
        home, agent, event = sys.argv[-3:]
        _handle(_home(home), agent, event)
    finally:
        system._exit(0)


def _handle(home: str, agent: str, event: str) -> None:
    payload = sys.stdin.buffer.read()
    if _variable("MEMLOG_DISABLE") not in ("", "0", "false"):
        _spool(home, _delivery(agent, DISABLED, _session_id(payload)))
        return
    delivery = _delivery(agent, event, payload)
    try:
        _spool(home, delivery)
    except OSError as error:
        _warn(event, f"can't write to its home ({error.strerror})")
        return
    worker = find(home, "worker")
    if event in DEADLINES:  # first, so that the worker's other chores don't compete with it
        _answer(home, event, delivery, worker)
    if worker:
        ring(worker[1])
    else:
        _start_worker(home)


def _delivery(agent: str, event: str, payload: bytes) -> bytes:
    folder, entrypoint = _variable("CLAUDE_PROJECT_DIR"), _variable("CLAUDE_CODE_ENTRYPOINT")
    ident = f"{time.time_ns() // 1000:017d}-{system.urandom(8).hex()}"
    fields = "\0".join((ident, agent, event, folder, entrypoint))
    return b"\0".join((SPOOL_FORMAT, fields.encode(errors="replace"), payload))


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


def _answer(home: str, event: str, delivery: bytes, worker: tuple[int, int, str] | None) -> None:
    worker_deadline, child_deadline = DEADLINES[event]
    answer = None
    if worker:
        answer = post(worker, "/hook", delivery, worker_deadline)
    if answer is None:
        answer = _ask_child(home, delivery, child_deadline)
    if answer is None:
        _warn(event, "could not give this session its context")
    else:
        _say(answer)


def _warn(event: str, trouble: str) -> None:
    if event == "SessionStart":
        _say(f'{{"systemMessage": "memlog {trouble}. Run `memlog doctor`."}}'.encode())


def _say(answer: bytes) -> None:
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


def find(home: str, name: str) -> tuple[int, int, str] | None:
    """The pid, port and token of one of our processes, only while it holds its lock."""
    if not is_running(home, name):
        return None
    try:
        with open(f"{home}/run/{name}.address", "rb") as file:
            pid, port, token = file.read().split()[:3]
        return int(pid), int(port), token.decode()
    except (OSError, ValueError):
        return None


def is_running(home: str, name: str) -> bool:
    try:
        with open(f"{home}/run/{name}.lock", "rb") as lock:
            if sys.platform == "win32":
                msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    except OSError:
        pass
    return False


def ring(port: int) -> None:
    """Wake a process with an empty datagram, so that it need not poll."""
    bell = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
    try:
        bell.sendto(b"", (b"127.0.0.1", port))
    except OSError:
        pass
    finally:
        bell.close()


def post(process: tuple[int, int, str], path: str, body: bytes, seconds: float) -> bytes | None:
    """The body of a 200 answer that came in time, or None."""
    deadline = time.monotonic() + seconds
    _, port, token = process
    head = (
        f"POST {path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    connection = _socket.socket()
    try:
        connection.settimeout(seconds)
        connection.connect((b"127.0.0.1", port))  # as bytes, which spares importing the idna codec
        connection.sendall(head.encode() + body)
        response = b""
        while True:
            connection.settimeout(max(deadline - time.monotonic(), 0.001))
            if not (chunk := connection.recv(1 << 16)):
                break
            response += chunk
    except OSError:
        return None
    finally:
        connection.close()
    return response.partition(b"\r\n\r\n")[2] if response[9:12] == b"200" else None


# Below is the rare path, with no worker to ask, where the standard library's cost doesn't matter.


def _ask_child(home: str, delivery: bytes, seconds: float) -> bytes | None:
    import subprocess

    command = [sys.executable, "-P", "-m", "memlog.services.answers"]
    try:
        child = subprocess.run(
            command,
            input=delivery,
            capture_output=True,
            timeout=seconds,
            cwd=home,
            env=child_environment(home),
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return child.stdout if child.returncode == 0 else None


def _start_worker(home: str) -> None:
    if is_running(home, "worker"):
        return
    marker = f"{home}/run/worker.starting"  # the worker removes it once it is up
    try:
        if abs(time.time() - system.stat(marker).st_mtime) < RESTART_DELAY:
            return
    except FileNotFoundError:
        _make_home(home)
    open(marker, "wb", opener=_private).close()
    start_detached(home, "memlog.server.worker")


def start_detached(home: str, module: str) -> int:
    """In a session of its own, with none of our pipes, so that the agent never waits for it."""
    import subprocess
    import warnings

    nowhere = subprocess.DEVNULL
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            cwd=home,
            env=_THRIFTY_MALLOC | child_environment(home),
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        ).pid


def child_environment(home: str) -> dict[str, str]:
    """Built from an allow-list. Access to a model is passed on only once the user has opted in."""
    import json
    import os

    try:
        with open(f"{home}/settings.json", "rb") as file:
            saved = json.load(file).get("COMPRESSOR")
    except (OSError, ValueError, AttributeError):
        saved = None
    opted_in = (os.environ.get("MEMLOG_COMPRESSOR") or saved or "rules") != "rules"
    allowed = _PASSED_ON + (_MODEL_ACCESS if opted_in else ())
    starts = tuple(start for start in allowed if start.endswith("_"))
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.upper() in allowed or name.startswith(starts)
    }
    kept.pop("MEMLOG_DISABLE", None)
    return {**kept, "MEMLOG_HOME": home}


def _make_home(home: str) -> None:
    import os

    for folder in (home, f"{home}/spool", f"{home}/run"):
        os.makedirs(folder, 0o700, exist_ok=True)


def _home(wired: str) -> str:
    home = _variable("MEMLOG_HOME") or wired
    if not home.startswith("/"):
        import os

        return os.path.abspath(os.path.expanduser(home))
    return home


def _private(path: str, flags: int) -> int:
    return system.open(path, flags, 0o600)


def _variable(name: str) -> str:
    if sys.platform == "win32":
        return system.environ.get(name, "")
    return system.environ.get(name.encode(), b"").decode(errors="surrogateescape")
