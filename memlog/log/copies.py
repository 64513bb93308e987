"""Which messages are copies of one another, because several sources saw the same one.

Copies share a session, a type and a wording, and `pair_up` says which go together. They become one
record, and are forgotten together. Only where the wording is erased does `is_copy_of` stand in.
"""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple, get_args

from memlog import clock
from memlog.events import Message, Via
from memlog.log.rows import Row, bodies

HOOK_KEY = ":hook-"  # in the key of what a hook saw and the agent gave no id
MESSAGE_TAGS = frozenset(body.tag() for body in bodies(Message))

_SAME_MOMENT = 10 * clock.SECOND
_NEAR = 4


class Copy(NamedTuple):
    at: int
    key: str
    seq: int
    via: str
    kind: str = ""  # this and the next are for the tables
    record: int | None = None


def pair_up(copies: list[Copy]) -> list[list[Copy]]:
    """Group the copies of one text, at most one from each source in a group, the best first.

    People do say "yes" twice. Where two sources saw it equally often, they agree on the order,
    whatever their clocks say. Otherwise one missed some, and time decides.
    """
    groups: list[list[Copy]] = []
    for via in get_args(Via):
        seen = [copy for copy in copies if copy.via == via]
        if len(seen) == len(groups):
            for group, copy in zip(sorted(groups), seen, strict=True):
                group.append(copy)
            continue
        free_groups, free_copies = set(range(len(groups))), set(seen)
        for _, copy, index in sorted(_near_pairs(groups, seen)):
            if index in free_groups and copy in free_copies:
                groups[index].append(copy)
                free_groups.remove(index)
                free_copies.remove(copy)
        groups += [[copy] for copy in sorted(free_copies)]
    return groups


def _near_pairs(groups: list[list[Copy]], copies: list[Copy]) -> Iterator[tuple[int, Copy, int]]:
    """Not all pairs, since a loop may say "continue" a thousand times."""
    times = sorted((group[0].at, index) for index, group in enumerate(groups))
    for copy in copies:
        middle = bisect(times, (copy.at,))
        for at, index in times[max(middle - _NEAR, 0) : middle + _NEAR]:
            yield abs(at - copy.at), copy, index


def is_copy_of(blank: Row, row: Row) -> bool:
    """Both are of one session and type. Their turns tell, or failing those, their times."""
    if _source(blank) == _source(row):
        return False
    if blank.turn and row.turn:
        return blank.turn == row.turn and HOOK_KEY in blank.key
    return abs(blank.at - row.at) <= _SAME_MOMENT


def _source(row: Row) -> str:
    return HOOK_KEY if HOOK_KEY in row.key else row.key.partition(":")[0]
