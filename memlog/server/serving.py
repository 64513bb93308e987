"""uvicorn, without the ten looks a second at whether it should exit."""

import asyncio
from types import FrameType

import uvicorn
from starlette.applications import Starlette


class Server(uvicorn.Server):
    def __init__(self, app: Starlette) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                ws="none",
                lifespan="off",
                timeout_graceful_shutdown=1,
            )
        )
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stopped = app.state.stopped = asyncio.Event()

    def stop(self) -> None:
        """From any thread, and at any time."""
        self.should_exit = True
        if loop := self._loop:
            loop.call_soon_threadsafe(self._stopped.set)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self.stop()

    async def main_loop(self) -> None:
        self._loop = asyncio.get_running_loop()
        if not self.should_exit:
            await self._stopped.wait()
        self._loop = None
