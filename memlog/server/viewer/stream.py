"""Changes to the records, as server-sent events whose ids are positions in the log.

Nothing is queued for a tab. The pipeline only raises its flag, and the tab's own task reads what
changed since its position. So a slow tab holds up nobody, and a dropped one misses nothing.
"""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from itertools import chain, repeat

import msgspec
from pydantic import BaseModel
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from memlog.database import IN_LIST, as_list
from memlog.events import Forgotten, Purged
from memlog.log.store import EventLog
from memlog.records import feed
from memlog.server.viewer.tables import Count, from_tables
from memlog.server.web import home_of

_RETRY_MILLISECONDS = 1000
_BREATH = 0.1  # seconds between events, in which a burst of changes gathers
_STALLED = 60.0  # seconds after which a tab that reads nothing is dropped


class Resumption(BaseModel):
    after: Count


class _Stream(EventSourceResponse):
    """Told when the server stops. The library would look twice a second, and for ever after."""

    def __init__(self, events: AsyncIterator[ServerSentEvent], stopped: asyncio.Event) -> None:
        super().__init__(events, send_timeout=_STALLED)
        self._stopped = stopped

    async def _listen_for_exit_signal(self) -> None:  # type: ignore[override]
        await self._stopped.wait()


async def stream(request: Request) -> Response:
    after = request.headers.get("last-event-id") or request.query_params.get("after")
    position = Resumption.model_validate({"after": after}).after
    return _Stream(_events(request, position), request.app.state.stopped)


async def _events(request: Request, position: int) -> AsyncIterator[ServerSentEvent]:
    changed = asyncio.Event()
    loop = asyncio.get_running_loop()

    def raise_flag() -> None:
        loop.call_soon_threadsafe(changed.set)

    listeners = request.app.state.pipeline.listeners
    listeners.add(raise_flag)
    try:
        yield ServerSentEvent(retry=_RETRY_MILLISECONDS)
        for resuming in chain([True], repeat(False)):
            changed.clear()
            changes = await run_in_threadpool(_changes, request, position, resuming)
            if changes.position != position:
                position = changes.position
                yield ServerSentEvent(msgspec.json.encode(changes).decode(), id=str(position))
            await asyncio.sleep(_BREATH)
            await changed.wait()
    finally:
        listeners.discard(raise_flag)


def _changes(request: Request, after: int, resuming: bool) -> feed.Changes:
    """Rebuilt tables don't know what went from the old ones.

    A purge rebuilds them, and so may anything else while a tab is away.
    """
    changes = from_tables(request, partial(feed.changes, after=after))
    hiding = as_list([Purged.tag(), Forgotten.tag()] if resuming else [Purged.tag()])
    with EventLog(home_of(request)) as log:
        where = f"seq > ? AND seq <= ? AND +type {IN_LIST}"
        missed = any(log.rows(where, after, changes.position, hiding, limit=1))
    return feed.Changes(changes.position, reset=True) if missed else changes


ROUTES = [Route("/stream", stream)]
