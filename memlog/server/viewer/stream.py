"""Changes to the records, as server-sent events whose ids are positions in the log.

Nothing is queued for a tab. The pipeline only raises its flag, and the tab's own task reads what
changed since its position. So a slow tab holds up nobody, and a dropped one misses nothing.
"""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

import msgspec
from pydantic import BaseModel
from sse_starlette import ServerSentEvent
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from memlog.events import Forgotten, Purged
from memlog.log.store import EventLog
from memlog.recall.records import feed
from memlog.server.viewer.tables import Count, from_tables
from memlog.server.web import home_of

_RETRY_MILLISECONDS = 1000
_BREATH = 0.1  # seconds between events, in which a burst of changes gathers


class Resumption(BaseModel):
    after: Count


async def stream(request: Request) -> Response:
    after = request.headers.get("last-event-id") or request.query_params.get("after")
    position = Resumption.model_validate({"after": after}).after
    # Not an EventSourceResponse, after whose first use the worker would poll twice a second.
    return StreamingResponse(
        _events(request, position),
        media_type="text/event-stream",
        headers={"Cache-Control": "no-store"},
    )


async def _events(request: Request, position: int) -> AsyncIterator[bytes]:
    changed = asyncio.Event()
    loop = asyncio.get_running_loop()

    def raise_flag() -> None:
        loop.call_soon_threadsafe(changed.set)

    stopping = asyncio.create_task(request.app.state.stopped.wait())
    stopping.add_done_callback(lambda _: changed.set())
    listeners = request.app.state.pipeline.listeners
    listeners.add(raise_flag)
    try:
        yield ServerSentEvent(retry=_RETRY_MILLISECONDS).encode()
        resuming = True
        while not stopping.done():
            changed.clear()
            changes = await run_in_threadpool(_changes, request, position, resuming)
            resuming = False
            if changes.position != position:
                position = changes.position
                yield ServerSentEvent(
                    msgspec.json.encode(changes).decode(), id=str(position)
                ).encode()
            await asyncio.sleep(_BREATH)
            await changed.wait()
    finally:
        stopping.cancel()
        listeners.discard(raise_flag)


def _changes(request: Request, after: int, resuming: bool) -> feed.Changes:
    """Rebuilt tables don't know what went from the old ones.

    A purge rebuilds them, and so may anything else while a tab is away.
    """
    changes = from_tables(request, partial(feed.changes, after=after))
    hiding = (Purged, Forgotten) if resuming else (Purged,)
    with EventLog(home_of(request)) as log:
        missed = any(log.outlines(kinds=hiding, after=after, through=changes.position, limit=1))
    return feed.Changes(changes.position, reset=True) if missed else changes


ROUTES = [Route("/stream", stream)]
