"""Finding, asking and starting memlog's background processes.

The hook imports this for every tool call, so at its top it imports only modules that are built in.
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

_PASSED_ON = (  # names, and with an underscore at the end, the starts of names
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_", "TZ", "TMPDIR", "XDG_", "MEMLOG_", "HF_"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_", "REQUESTS_CA_BUNDLE"),
    *("CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    "CLAUDE_CONFIG_DIR",
    "ANTHROPIC_BASE_URL",  # so that opting in later never sends turns past the user's gateway
    *("SYSTEMROOT", "USERPROFILE", "PATHEXT", "TEMP", "TMP", "APPDATA", "LOCALAPPDATA"),
    *("SYSTEMDRIVE", "WINDIR", "COMSPEC", "USERNAME", "PROGRAMFILES", "PROGRAMDATA"),
)
_MODEL_ACCESS = {  # by compressor
    "api": ("ANTHROPIC_",),
    "claude": (  # with Bedrock, Vertex and Foundry
        *("ANTHROPIC_", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_USE_"),
        *("CLAUDE_CODE_SKIP_", "CLAUDE_CODE_GIT_BASH_PATH", "AWS_", "AZURE_", "CLOUDSDK_"),
        *("CLOUD_ML_REGION", "VERTEX_REGION_", "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_"),
        "GCLOUD_PROJECT",
    ),
}
# A console that nobody sees. With none at all, each `git` that a child runs would open a window.
NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0
# Or glibc keeps what each thread has freed, and an idle worker holds twice the memory.
_THRIFTY_MALLOC = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "131072"}


def find(home: str, name: str) -> tuple[int, int, str] | None:
    """The pid, port and token of one of our processes, only while it holds its lock."""
    fields = _address(home, name)
    return (int(fields[0]), int(fields[1]), fields[2].decode()) if fields else None


def code() -> str:
    """Tells this installation from any other, and from itself after an upgrade."""
    status = system.stat(__file__)
    return f"{status.st_ino}-{status.st_mtime_ns}"


def runs_other_code(home: str, name: str) -> bool:
    return bool(fields := _address(home, name)) and fields[3:] != [code().encode()]


def _address(home: str, name: str) -> list[bytes]:
    if not is_running(home, name):  # first, since a new process removes the old address by then
        return []
    try:
        with open(f"{home}/run/{name}.address", "rb") as file:
            fields = file.read().split()
    except OSError:
        return []
    is_whole = len(fields) > 2 and (fields[0] + fields[1]).isdigit() and fields[2].isalnum()
    return fields if is_whole else []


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


def ring(port: int, message: bytes = b"") -> None:
    """Wake a process with a datagram, so that it need not poll. Its token tells it to stop."""
    bell = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
    try:
        bell.sendto(message, (b"127.0.0.1", port))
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
            creationflags=NO_WINDOW,
        ).pid


def child_environment(home: str, compressor: str = "") -> dict[str, str]:
    """Built from an allow-list, and from what says where a program keeps its files.

    Access to a model is passed on only once the user has opted in.
    """
    import json
    import os

    try:
        with open(f"{home}/settings.json", "rb") as file:
            saved = json.load(file).get("COMPRESSOR")
    except (OSError, ValueError, AttributeError, RecursionError):
        saved = None
    chosen = (
        compressor or os.environ.get("MEMLOG_COMPRESSOR", "").strip() or str(saved or "").strip()
    )
    allowed = _PASSED_ON + _MODEL_ACCESS.get(chosen.lower(), ())
    starts = tuple(start for start in allowed if start.endswith("_"))
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.upper() in allowed or name.startswith(starts) or name.endswith("_HOME")
    }
    kept.pop("MEMLOG_DISABLE", None)
    return {**kept, "MEMLOG_HOME": home}
