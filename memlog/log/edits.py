"""Which events are a person's edits. The log dates each after those that it already holds."""

from memlog import events
from memlog.log.rows import Row

# These say what the clock showed, for a pause's span, a day's spending, or a place among turns.
_BY_THE_CLOCK = frozenset(
    kind.tag()
    for kind in (
        *(events.CapturePaused, events.CaptureResumed),
        *(events.TurnDistilled, events.LessonsDistilled, events.DistillationFailed),
        *(events.LessonsTold, events.BranchEnded),
    )
)


def is_edit(row: Row) -> bool:
    return row.agent == "memlog" and row.type not in _BY_THE_CLOCK
