"""The worker's web application: its routes behind the guard, and errors as JSON."""

import msgspec
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response

from memlog.errors import FAILURES, Busy, MemlogError, NotFound, explained
from memlog.home import Home
from memlog.log.container import LogDamaged
from memlog.server import api, viewer
from memlog.server.claude_mem import routes as claude_mem
from memlog.server.guard import Guard
from memlog.server.pipeline import Pipeline
from memlog.server.web import as_json

_STATUSES = {NotFound: 404, Busy: 503, LogDamaged: 503}


def create_app(home: Home, token: str, pipeline: Pipeline) -> Starlette:
    app = Starlette(
        routes=[*claude_mem.ROUTES, *api.ROUTES, *viewer.ROUTES],
        middleware=[Middleware(Guard, token=token)],
        exception_handlers=dict.fromkeys(
            (*FAILURES, ValidationError, msgspec.DecodeError, HTTPException), _explain
        ),
    )
    app.state.home, app.state.token, app.state.pipeline = home, token, pipeline
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        issues = [
            {"path": e["loc"], "message": e["msg"], "code": e["type"]} for e in error.errors()
        ]
        named = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        return as_json({"error": named, "issues": issues}, 400)
    if isinstance(error, HTTPException):
        return as_json({"error": error.detail}, error.status_code)
    usual = 400 if isinstance(error, MemlogError | msgspec.DecodeError) else 500
    return as_json({"error": explained(error)}, _STATUSES.get(type(error), usual))
