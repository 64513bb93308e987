"""What turned out later about events of the same session, which themselves never change."""

from memlog.events.envelope import Bookkeeping
from memlog.events.texts import Identifier


class AboutEarlier(Bookkeeping, frozen=True, kw_only=True):
    """To name one source's copy of a message is to name them all."""

    keys: tuple[Identifier, ...]


class TakenBack(AboutEarlier, frozen=True, tag="taken_back"):
    """The user rewound the session past them. They can be found, and are told to nobody."""


class Misread(AboutEarlier, frozen=True, tag="misread"):
    """They are not what they were taken for, such as a client's notice taken for a prompt."""


class Relocated(AboutEarlier, frozen=True, tag="relocated"):
    """They happened at this event's place, and not at their own."""
