"""What is said at each moment. The hooks, the commands, the routes and the benchmark all ask here.

A handler only reads.
"""

from collections.abc import Callable

from memlog.agents.agent import Moment
from memlog.capture.consent import excludes_place
from memlog.recall.context import calls, prompts, start
from memlog.recall.context.lines import ToldLine
from memlog.recall.context.situation import Situation

_HANDLERS: dict[Moment, Callable[[Situation], list[ToldLine]]] = {
    "start": start.for_session,
    "prompt": prompts.for_prompt,
    "subagent": start.for_subagent,
    "call": calls.for_call,
}


def tell(moment: Moment, situation: Situation) -> list[ToldLine]:
    is_excluded = excludes_place(situation.settings, situation.place, situation.home)
    return [] if is_excluded else _HANDLERS[moment](situation)
