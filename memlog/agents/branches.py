"""Saying which branch a session is on."""

import re

from msgspec.structs import replace

from memlog.agents.reader import beside
from memlog.events import BranchSeen, Event, Message, PromptSubmitted, ToolCalled
from memlog.places import branch_at

# A session can move into one of these. A mere `cd` doesn't change the branch that it works on.
_AGENT_WORKTREE = re.compile(r".*[/\\]\.claude[/\\]worktrees[/\\][^/\\]+")


class Branches:
    """Follows the branch of each session that a transcript or a run of hooks tells of."""

    def __init__(self) -> None:
        self.last: dict[str, str | None] = {}

    def seen(self, event: Event, branch: str | None) -> list[Event]:
        """Each turn names its branch anew, so that forgetting one costs no other its branch."""
        is_known = branch == self.last.get(event.session)
        if branch is None or (is_known and not isinstance(event.body, PromptSubmitted)):
            return []
        self.last[event.session] = branch
        return [beside(event, "branch", BranchSeen(branch))]

    def from_reflog(self, event: Event) -> list[Event]:
        """For transcripts that name no branch."""
        if not (isinstance(event.body, Message) and event.place and event.place.git_dir):
            return []
        return self.seen(event, branch_at(event.place.path, event.at))

    def hooked(self, event: Event, key: str, cwd: str) -> list[Event]:
        """Hooks name no branch, so the folder has to tell. `key` is the delivery's.

        A subagent may be in a worktree of its own, and merely opening a session is not work.
        """
        is_call = isinstance(event.body, ToolCalled) and not event.body.subagent
        if not (event.place and (is_call or isinstance(event.body, Message))):
            return []
        folder = moved[0] if (moved := _AGENT_WORKTREE.match(cwd)) else event.place.path
        return self.seen(replace(event, key=key), branch_at(folder, event.at))
