"""What git showed in a session's checkout."""

from memlog.events.envelope import Body, Derived
from memlog.events.texts import Identifier


class CommitSeen(Derived, frozen=True, kw_only=True, tag="commit_seen"):
    """A commit of the work that was done in the turn which `inputs` began, whoever made it."""

    hash: Identifier
    subject: str


class BranchEnded(Body, frozen=True, kw_only=True, tag="branch_ended"):
    branch: str
    merged: bool  # or else deleted
    tip: Identifier = ""  # its last commit, if it is still there
