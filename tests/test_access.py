"""Who gets into the worker, and what leaves the machine."""

import os
import re
import shutil
import socket
import subprocess
import sys
from types import SimpleNamespace

import anyio
import psutil
import pytest
from starlette.responses import Response

from memlog import processes
from memlog.server import guard
from tests.conftest import missing
from tests.sandbox import MY_BLOG

SEARCH = "/api/search?q=x&mode=keyword"


def test_the_worker_refuses_all_but_its_owners_plain_requests(box):
    url = box.start_worker()
    worker = psutil.Process(processes.find(box.home, "worker").pid)

    def status(body=None, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return box.http(SEARCH if body is None else "/search", body, named)[0]

    assert {connection.laddr.ip for connection in worker.net_connections()} == {"127.0.0.1"}
    assert [status(), status(Host="localhost:1"), status(Origin=url), status({})] == [200] * 4
    assert status(Host="rebound.example") == status(Host="localhost.example") == 403
    assert (
        status(Origin="https://page.example")
        == status(Origin="http://127.0.0.1:1")
        == status(Origin="null")
        == 403
    )
    assert status(Sec_Fetch_Site="cross-site") == status(Sec_Fetch_Site="same-site") == 403
    assert status({}, Content_Type="text/plain") == 415
    assert status({}, Content_Length=str(1 << 30)) == 413
    assert status(b"{not JSON") == 400


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can act as another user"
)
def test_another_user_of_the_machine_needs_the_token(box):
    box.start_worker()
    _, port, token = processes.find(box.home, "worker")

    def status_for_nobody(headers=""):
        os.seteuid(65534)
        try:
            connection = socket.socket()  # a socket belongs to whoever made it
        finally:
            os.seteuid(0)
        with connection:
            connection.connect(("127.0.0.1", port))
            connection.sendall(
                f"GET {SEARCH} HTTP/1.0\r\nHost: localhost\r\n{headers}\r\n".encode()
            )
            return int(connection.recv(100).split()[1])

    assert status_for_nobody() == status_for_nobody("Authorization: Bearer guess\r\n") == 403
    assert status_for_nobody(f"Authorization: Bearer {token}\r\n") == 200


def test_no_library_phones_home(box):
    """Traces system calls, since a library in Rust or C++ wouldn't show in Python."""
    if not shutil.which("strace"):
        missing("strace is not installed")
    box.use_model()
    box.run("catch-up")  # the one download
    box.run("worker", "stop")
    box.run("install")
    use = f"""memlog import '{MY_BLOG / "transcripts"}' && memlog worker start && memlog catch-up &&
              memlog search --all-projects cascade && memlog doctor &&
              memlog mcp </dev/null; memlog worker stop"""
    trace = box.root / "trace"

    done = subprocess.run(
        [
            "strace",
            "-f",
            "--seccomp-bpf",
            "-e",
            "trace=connect,sendto,sendmsg,sendmmsg",
            "-o",
            trace,
            "sh",
            "-c",
            use,
        ],
        env=box.env,
        capture_output=True,
        text=True,
        timeout=240,
    )

    assert "CASCADE" in done.stdout, done.stderr
    targets = re.findall(r'port=htons\((\d+)\).*?"([\d.:a-f]+)"', trace.read_text())
    assert {address for _, address in targets} == {"127.0.0.1"}
    assert "53" not in {port for port, _ in targets}  # no name was looked up either


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_where_a_connections_owner_is_unknown_only_the_token_opens(monkeypatch, system):
    async def page(scope, receive, send):
        await Response()(scope, receive, send)

    def status(*headers):
        sent, scope = [], {"type": "http", "method": "GET", "path": "/", "query_string": b""}

        async def send(message):
            sent.append(message)

        scope["headers"] = [(b"host", b"localhost"), *headers]
        anyio.run(guard.Guard(page, "sesame"), scope, None, send)
        return sent[0]["status"]

    monkeypatch.setattr(guard, "sys", SimpleNamespace(platform=system))

    assert [status(), status((b"authorization", b"Bearer sesame"))] == [403, 200]
