"""What is said at each moment. The hooks, the commands, the routes and the benchmark all ask here.

A handler only reads.
"""

from collections.abc import Callable

from memlog.agents.agent import Moment
from memlog.capture.consent import excludes_place
from memlog.context import briefing, fixes, start
from memlog.context.lines import Line
from memlog.context.occasion import Occasion

_HANDLERS: dict[Moment, Callable[[Occasion], list[Line]]] = {
    "start": start.for_session,
    "prompt": briefing.for_prompt,
    "subagent": start.for_subagent,
    "call": fixes.for_failure,
}


def tell(moment: Moment, occasion: Occasion) -> list[Line]:
    is_excluded = excludes_place(occasion.settings, occasion.place, occasion.home)
    return [] if is_excluded else _HANDLERS[moment](occasion)
