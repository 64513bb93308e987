"""What a call means in the light of the turn around it."""

from collections.abc import Sequence
from typing import NamedTuple

WINDOW = 40  # a call's type depends on no call further away than this


class Step(NamedTuple):
    """A call, as `read_call` saw it."""

    type: str
    is_edit: bool  # one that succeeded
    check: str
    passed: bool


def types_in_turn(prompt: str, steps: Sequence[Step]) -> list[str]:
    """The final type of each of a run of consecutive calls that answered `prompt`."""
    return [step.type for step in steps]
