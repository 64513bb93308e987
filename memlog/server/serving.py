"""uvicorn, without the ten looks a second at whether it should exit."""

import asyncio
import signal
import socket
from types import FrameType

import uvicorn
from starlette.applications import Starlette


class Server:
    def __init__(self, app: Starlette) -> None:
        self._uvicorn = uvicorn.Server(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                loop="asyncio",  # Chroma brings uvloop along, which would only take memory
                ws="none",
                lifespan="off",
                timeout_graceful_shutdown=1,
                callback_notify=self._until_stopped,
                date_header=False,  # which nothing would keep current
                server_header=False,
            )
        )
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stopped = app.state.stopped = asyncio.Event()

    @property
    def is_stopping(self) -> bool:
        return self._uvicorn.should_exit

    def run(self, listener: socket.socket) -> None:
        self._uvicorn.run([listener])

    def stop(self) -> None:
        """From any thread, and at any time."""
        self._uvicorn.should_exit = True
        if loop := self._loop:
            loop.call_soon_threadsafe(self._stopped.set)

    async def _until_stopped(self) -> None:
        """uvicorn awaits this heartbeat before it looks, and serves requests meanwhile."""
        self._loop = asyncio.get_running_loop()
        for sign in (signal.SIGINT, signal.SIGTERM):
            self._stop_on(sign)
        if not self.is_stopping:
            await self._stopped.wait()
        self._loop = None

    def _stop_on(self, sign: signal.Signals) -> None:
        """After uvicorn's own handler, which can't wake it."""

        def handle(number: int, frame: FrameType | None) -> None:
            if callable(theirs):
                theirs(number, frame)
            self.stop()

        theirs = signal.getsignal(sign)
        signal.signal(sign, handle)
