"""Who may talk to the worker: its owner, and no web page but its own."""

import os
import secrets
import sys
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY = 64 << 20
TOKEN_COOKIE = "memlog_token"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_SOCKETS = "/proc/net/tcp", "/proc/net/tcp6"


class Guard:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope))
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "")
        if _host_name(host) not in _LOOPBACK:  # a page whose name was pointed at 127.0.0.1
            return _refuse(403, "Ask for localhost or 127.0.0.1; other hosts are refused.")
        own_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
        if not own_origin or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return _refuse(403, "Requests from other web pages are refused.")
        if request.scope["path"] != "/api/health" and not self._is_owner(request):
            return _refuse(
                403,
                "Only the owner of this memory may ask. Use `memlog open`, or send the token "
                "from `memlog worker token` as a Bearer token.",
            )
        if request.method in ("GET", "HEAD"):
            return None
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return _refuse(415, "Send JSON, with Content-Type: application/json.")
        if "transfer-encoding" in headers:
            return _refuse(411, "Send a Content-Length.")
        if int(headers.get("content-length", 0)) > MAX_BODY:
            return _refuse(413, f"The body is larger than the limit of {MAX_BODY >> 20} MB.")
        return None

    def _is_owner(self, request: Request) -> bool:
        offered = (
            request.headers.get("authorization", "").removeprefix("Bearer "),
            request.cookies.get(TOKEN_COOKIE, ""),
            request.query_params.get("token", ""),
        )
        if any(secrets.compare_digest(token.encode(), self._token.encode()) for token in offered):
            return True
        return (
            sys.platform == "linux"
            and peer_uid(request.scope["client"], request.scope["server"][1]) == os.getuid()
        )


def peer_uid(client: tuple[str, int], server_port: int) -> int | None:
    """The owner of the other end of a loopback connection, from Linux's tables of sockets."""
    address = int.from_bytes(bytes(map(int, client[0].split("."))), sys.byteorder)
    local, remote = f"{address:08X}:{client[1]:04X}", f":{server_port:04X}"
    for table in filter(os.path.exists, _SOCKETS):
        with open(table, encoding="ascii") as lines:
            for fields in (line.split() for line in lines if local in line):
                # Only an established socket: one that has been closed is listed as root's.
                if fields[1].endswith(local) and fields[2].endswith(remote) and fields[3] == "01":
                    return int(fields[7])
    return None


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _refuse(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status)
