"""One tool call as a note."""

from typing import NamedTuple

from memlog.events import Note, Place, ToolCalled
from memlog.text import one_line


class Reading(NamedTuple):
    """What the rules make of a call on its own."""

    note: Note
    # 0 housekeeping, 1 a look around, 2 a change or a result, 3 a commit or a decision
    weight: int = 1
    # What a command verified, such as "tests"; equal for two runs that verify the same thing.
    check: str = ""
    passed: bool = True
    # A failed command's error, without what varies between two occurrences; "" if it is vague.
    error: str = ""


def read_call(call: ToolCalled, place: Place | None) -> Reading:
    return Reading(Note(title=one_line(call.tool), type="discovery"))
