"""What a call means in the light of the turn around it."""

from collections.abc import Sequence
from typing import NamedTuple

from memlog.projections.rules.intents import intents
from memlog.projections.rules.reading import settles

WINDOW = 40  # a call's type depends on no call further away than this


class Step(NamedTuple):
    """A call, as `read_call` saw it."""

    type: str
    is_edit: bool  # one that succeeded
    check: str
    passed: bool


def types_in_turn(prompt: str, steps: Sequence[Step]) -> list[str]:
    """The final type of each of a run of consecutive calls that answered `prompt`."""
    asked = intents(prompt) if any(step.is_edit for step in steps) else []
    types = [_as_asked(step.type, asked) if step.is_edit else step.type for step in steps]
    for failure, step in enumerate(steps):
        if step.check and not step.passed:
            for index in range(failure + 1, _next_pass(steps, failure)):
                if steps[index].is_edit:
                    types[index] = "bugfix"
    return types


def _next_pass(steps: Sequence[Step], failure: int) -> int:
    """Where the failed check passed, or 0 if it didn't within the window."""
    for index in range(failure + 1, min(failure + WINDOW + 1, len(steps))):
        step = steps[index]
        if step.check and step.passed and settles(step.check, steps[failure].check):
            return index
    return 0


def _as_asked(nature: str, asked: list[str]) -> str:
    """An edit serves the prompt's first aim, unless it plainly serves another one."""
    if not asked or nature in asked or (nature, asked[0]) == ("refactor", "feature"):
        return nature
    return asked[0]
