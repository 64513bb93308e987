"""What a wrong clock would otherwise hide."""

from typing import Annotated

from memlog.events.envelope import Bookkeeping
from memlog.events.texts import IDENTIFIER, Identifier

Span = tuple[int, int]  # of time, with both ends


class ClockSetBack(Bookkeeping, frozen=True, kw_only=True, tag="clock_set_back"):
    """From here on, the session's work came after these spans were paused or forgotten."""

    spans: Annotated[tuple[Span, ...], IDENTIFIER]
    earlier: tuple[Identifier, ...] = ()  # its events with later times that did come before
