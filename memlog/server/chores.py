"""The worker's background work. Each chore has a thread, so a slow one holds no other up."""

import logging
import threading
from collections.abc import Callable

from memlog.errors import FAILURES

logger = logging.getLogger(__name__)

_MAX_RETRY_SECONDS = 60


class Chore:
    """Sleeps until it is woken, or for as many seconds as its last run returned."""

    def __init__(
        self, name: str, work: Callable[[], float | None], *then: Callable[[], None]
    ) -> None:
        self._work = work
        self._then = then
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def _run(self) -> None:
        failures, delay = 0, None
        while True:
            self._woken.wait(delay)
            self._woken.clear()
            try:
                delay, failures = self._work(), 0
            except Exception as error:
                if not failures:
                    logger.error(
                        "%s failed: %s",
                        self._thread.name,
                        error,
                        exc_info=not isinstance(error, FAILURES),
                    )
                failures += 1
                delay = min(2 ** min(failures, 10) / 2, _MAX_RETRY_SECONDS)
            for follower in self._then:
                follower()
