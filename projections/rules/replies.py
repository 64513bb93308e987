"""What the agent's closing reply says about its turn."""

from typing import NamedTuple


class Closing(NamedTuple):
    """Each item is one plain line."""

    outcome: str = ""  # what was done or found, in a sentence or two
    decisions: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()
    finished: tuple[str, ...] = ()  # the statements that something is done


def read_reply(text: str) -> Closing:
    return Closing()
