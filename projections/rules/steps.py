"""Comparing next steps with one another, and with what was done later."""


def same_step(first: str, second: str) -> bool:
    """Whether two wordings name one piece of work."""
    return first.casefold() == second.casefold()


def finishes(statement: str, step: str) -> bool:
    """Whether a completed to-do, a commit's subject or a `Closing.finished` line settles a step."""
    return same_step(statement, step)
