"""Knowing another source's copy of a message that is blank, and so has no text to compare."""

from memlog import clock
from memlog.events import Message
from memlog.log.rows import Row, bodies

HOOK_KEY = ":hook-"  # in the key of what a hook saw and the agent gave no id
MESSAGE_TAGS = frozenset(body.tag() for body in bodies(Message))

_SAME_MOMENT = 10 * clock.SECOND


def is_copy_of(blank: Row, row: Row) -> bool:
    """Both are of one session and type. Their turns tell, or failing those, their times."""
    if _source(blank) == _source(row):
        return False
    if blank.turn and row.turn:
        return blank.turn == row.turn and HOOK_KEY in blank.key
    return abs(blank.at - row.at) <= _SAME_MOMENT


def _source(row: Row) -> str:
    return HOOK_KEY if HOOK_KEY in row.key else row.key.partition(":")[0]
