"""Changes to the records, as server-sent events whose ids are positions in the log.

Nothing is queued for a tab. The pipeline only raises its flag, and the tab's own task reads what
changed since its position. So a slow tab holds up nobody, and a dropped one misses nothing.
"""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

import msgspec
from pydantic import BaseModel
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.recall import feed
from memlog.server.viewer.tables import Count, from_tables

_RETRY_MILLISECONDS = 1000
_BREATH = 0.1  # seconds between events, in which a burst of changes gathers
_STALLED = 60.0  # seconds after which a tab that reads nothing is dropped


class Resumption(BaseModel):
    after: Count


async def stream(request: Request) -> Response:
    after = request.headers.get("last-event-id") or request.query_params.get("after")
    position = Resumption.model_validate({"after": after}).after
    return EventSourceResponse(_events(request, position), send_timeout=_STALLED)


async def _events(request: Request, position: int) -> AsyncIterator[ServerSentEvent]:
    changed = asyncio.Event()
    loop = asyncio.get_running_loop()

    def raise_flag() -> None:
        loop.call_soon_threadsafe(changed.set)

    listeners = request.app.state.pipeline.listeners
    listeners.add(raise_flag)
    try:
        yield ServerSentEvent(retry=_RETRY_MILLISECONDS)
        while True:
            changed.clear()
            since = partial(feed.changes, after=position)
            changes = await run_in_threadpool(from_tables, request, since)
            if changes.position != position:
                position = changes.position
                yield ServerSentEvent(msgspec.json.encode(changes).decode(), id=str(position))
            await asyncio.sleep(_BREATH)
            await changed.wait()
    finally:
        listeners.discard(raise_flag)


ROUTES = [Route("/stream", stream)]
