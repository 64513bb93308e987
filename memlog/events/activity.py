"""What an agent and its user did, in terms that fit any agent."""

from typing import Literal

from msgspec import Struct

from memlog.events.envelope import Body, Bookkeeping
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


class SessionStarted(Bookkeeping, frozen=True, tag="session_started"):
    source: Identifier = (
        ""  # startup, resume, …; empty when only the session's later events were seen
    )


class SessionEnded(Bookkeeping, frozen=True, tag="session_ended"):
    reason: Identifier = ""  # the agent's word for it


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


class ReplyGiven(Message, frozen=True, kw_only=True, tag="reply_given"):
    """Text from the agent. A copy that came by hook also says that its turn has ended."""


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
    outcome: Literal["ok", "failed", "declined"] = "ok"  # declined: refused or interrupted
    edits: tuple[Edit, ...] = ()
    todos: tuple[Todo, ...] = ()
    subagent: Identifier = ""  # its id, when a subagent made the call
    size: int = 0  # characters of tool text before it was cut
