"""Pure functions from events to notes and summaries: no model, git, file or clock."""

from memlog.projections.rules.calls import read_call
from memlog.projections.rules.prompts import Request, read_prompt, read_request
from memlog.projections.rules.reading import Commit, PullRequest, Reading, settles
from memlog.projections.rules.replies import Closing, read_reply
from memlog.projections.rules.steps import finishes, same_step
from memlog.projections.rules.turns import WINDOW, Step, types_in_turn

__all__ = [
    "WINDOW",
    "Closing",
    "Commit",
    "PullRequest",
    "Reading",
    "Request",
    "Step",
    "finishes",
    "read_call",
    "read_prompt",
    "read_reply",
    "read_request",
    "same_step",
    "settles",
    "types_in_turn",
]
