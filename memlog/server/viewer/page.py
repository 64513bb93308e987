"""The page and its files, and the headers under which a browser gets them."""

import mimetypes
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memlog.server.guard import TOKEN_COOKIE

_STATIC = Path(__file__).with_name("static")
VIEWS = ["instructions", "memories", *(module.stem for module in _STATIC.glob("views/*.js"))]
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # what is purged must not live on in a browser's cache
}


class Hardened:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, receive, send_with_headers)


async def index(request: Request) -> Response:
    """A token moves into a cookie, so that it stays out of the address bar."""
    if not (token := request.query_params.get("token")):
        return FileResponse(_STATIC / "index.html")
    response = RedirectResponse("/", 303)
    response.set_cookie(TOKEN_COOKIE, token, httponly=True, samesite="strict")
    return response


async def to_view(request: Request) -> Response:
    """For an address that was typed without its #."""
    query = request.url.query
    return RedirectResponse(f"/#{request.scope['path']}{query and '?'}{query}")


def static_files() -> StaticFiles:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    return StaticFiles(directory=_STATIC)
