"""What an agent and its user did, in terms that fit any agent."""

from typing import Literal

from msgspec import Struct

from memlog.events.envelope import Body, Bookkeeping, Derived
from memlog.events.texts import Arguments, Identifier

# A message can arrive once by each of these ways. The copies become one record.
Via = Literal["transcript", "hook", "http", "import"]

# Each action promises some keys in a call's `input`, whatever the agent calls them.
Action = Literal[
    "run",  # command, and perhaps description
    "read",  # file_path
    "edit",  # see `edits`
    "search",  # pattern, and perhaps path: looks through files or their names
    "web",  # url or query
    "todos",  # `todos` is the whole list
    "task",  # `todos` holds one item, new or changed
    "plan",  # plan: put to the user for approval
    "ask",  # answers: each question, with what the user chose
    "delegate",  # description, prompt
    "other",
]

# Declined: refused, cancelled or interrupted. Unknown: it went on in the background.
Outcome = Literal["ok", "failed", "declined", "unknown"]


class SessionStarted(Bookkeeping, frozen=True, tag="session_started"):
    source: Identifier = ""  # startup, resume, …; empty when only later events were seen


class SessionEnded(Bookkeeping, frozen=True, tag="session_ended"):
    reason: Identifier = ""  # the agent's word for it


class SessionContinued(Bookkeeping, frozen=True, tag="session_continued"):
    """The event's session carries on another: as its fork, or to carry out its plan."""

    previous: Identifier


class SessionDelegated(Bookkeeping, frozen=True, tag="session_delegated"):
    """The event's session is a teammate agent's, which another agent directs."""

    lead: Identifier = ""  # that agent's session, where it is known


class SessionNamed(Derived, frozen=True, kw_only=True, tag="session_named"):
    inputs: tuple[Identifier, ...] = ()  # what it retells, if a client made it up
    name: str
    by_user: bool = False  # or else the client chose it


class PullRequestLinked(Body, frozen=True, kw_only=True, tag="pull_request_linked"):
    """The client says that the session's work is in this pull request."""

    number: int
    url: str = ""


class BranchSeen(Body, frozen=True, tag="branch_seen"):
    """The session was on this branch from then on."""

    branch: str  # empty for a detached HEAD


class Message(Body, frozen=True, kw_only=True):
    text: str
    via: Via

    @property
    def wording(self) -> str:
        """The text without what differs between two sources' copies of one message."""
        first, *rest = self.text.split() or [""]
        if first.startswith("/"):  # a transcript spells `/review` as `/plugin:review`
            first = first[1:].rpartition(":")[2]
        return "".join((first, *rest))


class PromptSubmitted(Message, frozen=True, kw_only=True, tag="prompt_submitted"):
    scripted: bool = False  # sent by a program, with nobody at the keyboard
    mid_turn: bool = False  # typed while the agent was at work


class ReplyGiven(Message, frozen=True, kw_only=True, tag="reply_given"):
    """Text from the agent. A copy that came by hook also says that its turn has ended."""

    # The keys of the records whose ids its lessons name. An id means nothing in another home.
    cites: dict[Identifier, Identifier] = {}  # noqa: RUF012


class ContextCompacted(Derived, frozen=True, kw_only=True, tag="context_compacted"):
    """The agent's summary of the session so far. The gate lists what it retells in `inputs`."""

    text: str
    via: Via


class Edit(Struct, frozen=True, omit_defaults=True):
    path: str
    diff: str  # unified hunks; as in git, `@@` lines name the enclosing definition where known
    change: Literal["modified", "created", "deleted"] = "modified"


class Todo(Struct, frozen=True, omit_defaults=True):
    text: str = ""  # empty when a task changed only its status
    status: Identifier = ""  # pending, in_progress, completed or deleted; empty when unchanged
    id: Identifier = ""


class ToolCalled(Body, frozen=True, kw_only=True, tag="tool_called"):
    tool: str  # the agent's own name for it
    action: Action
    input: Arguments = {}  # noqa: RUF012 (msgspec copies it)
    output: str = ""
    outcome: Outcome = "ok"  # stored as ok when unknown, which a `CallUpdated` then says
    edits: tuple[Edit, ...] = ()
    todos: tuple[Todo, ...] = ()
    subagent: Identifier = ""  # its id, when a subagent made the call
    cwd: str = ""  # where a command left the shell, unless that is the session's own folder
    size: int = 0  # characters of tool text before it was cut


class CallUpdated(Derived, frozen=True, kw_only=True, tag="call_updated"):
    """What was learnt of the call in `inputs` apart from its first result."""

    outcome: Outcome | None = None
    output: str = ""  # in place of the call's
    size: int = 0


class CallRefused(Derived, frozen=True, kw_only=True, tag="call_refused"):
    """What the user said on refusing the call in `inputs`."""

    text: str
