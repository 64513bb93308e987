"""The worker's part: sync soon after a change, and now and then for other homes' changes."""

import logging
import time

from memlog import problems
from memlog.errors import FAILURES
from memlog.exchange.sync.syncing import TOPIC, sync
from memlog.home import Home
from memlog.settings import load_settings

logger = logging.getLogger(__name__)

_GAP = 3.0  # seconds between two syncs, however many hooks fire
_GAP_AFTER_FAILURE = 15.0
_INTERVAL = 60.0

_not_before = 0.0  # a worker serves one home


def run(home: Home) -> float | None:
    """Returns the seconds after which to call it again."""
    global _not_before
    if not load_settings(home).sync_url.get_secret_value():
        problems.clear(home, TOPIC)
        return None
    if (wait := _not_before - time.monotonic()) > 0:
        return wait
    failing = TOPIC in problems.current(home)
    try:
        sync(home)
    except FAILURES as error:
        if not failing:
            logger.warning("%s", error)
        _not_before = time.monotonic() + _GAP_AFTER_FAILURE
    else:
        _not_before = time.monotonic() + _GAP
    return _INTERVAL
