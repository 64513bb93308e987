"""What all routes share: reading requests, and answering in JSON."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, TypeVar

import msgspec
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from memlog import jsonl
from memlog.errors import MemlogError
from memlog.home import Home
from memlog.text import printable_json

Model = TypeVar("Model", bound=BaseModel)


def home_of(request: Request) -> Home:
    home: Home = request.app.state.home
    return home


def as_json(value: object, status: int = 200) -> Response:
    body = printable_json(msgspec.json.encode(value, enc_hook=str))
    return Response(body, status, media_type="application/json")


def parameters(request: Request, model: type[Model]) -> Model:
    """The query string, in which an empty value counts as none. Raises ValidationError."""
    return model.model_validate(
        {name: value for name, value in request.query_params.items() if value}
    )


def with_body(
    model: type[Model],
) -> Callable[[Callable[[Request, Model], Any]], Callable[[Request], Awaitable[Response]]]:
    """Make an endpoint of a blocking function that takes a validated body, and returns data."""

    def decorate(
        handle: Callable[[Request, Model], Any],
    ) -> Callable[[Request], Awaitable[Response]]:
        @wraps(handle)
        async def endpoint(request: Request) -> Response:
            body = model.model_validate(parse_object(await request.body() or b"{}"))
            return as_json(await run_in_threadpool(handle, request, body))

        return endpoint

    return decorate


def parse_object(body: bytes) -> jsonl.Json:
    try:
        return jsonl.parse_object(body)
    except ValueError as error:
        raise MemlogError(f"The body is not a JSON object: {error}") from None
