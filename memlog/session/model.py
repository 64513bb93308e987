"""What the fold makes. A session has turns, which hold records and make up pieces of work."""

from msgspec import Struct

from memlog.events import Place, Summary, Todo
from memlog.events.lessons import LessonKey, Verdict
from memlog.session.calls.reading import Commit, Plan, PullRequest


class Recorded(Struct, kw_only=True):
    """What all records of a turn have. The fields are the columns of their tables."""

    id: int
    key: str
    agent: str
    at: int
    title: str
    type: str
    facts: tuple[str, ...] = ()  # of a message, its lessons
    corrected: bool = False
    undone: bool = False  # the user rewound the session past it
    session_id: str = ""
    project: str = ""
    project_id: str = ""
    branch: str = ""
    turn_id: int = 0
    prompt_number: int = 0
    weight: int = 2  # 0 to 3: how much a later session would want to know it


class Utterance(Recorded, kw_only=True):
    """A prompt or a reply: one record, however many sources saw it."""

    content: str
    seqs: tuple[int, ...]  # of the copies
    wording: int  # a digest, which is the same for messages that may be copies
    source_id: str | None  # the transcript's id for it
    given: str = ""  # of a prompt: turn if it opens one, mid_turn or refusal


class Observation(Recorded, kw_only=True):
    """A tool call, or what another tool wrote about one."""

    narrative: str
    concepts: tuple[str, ...]
    files_read: tuple[str, ...]
    files_modified: tuple[str, ...]
    author: str = "rules"  # or model, or the tool that it was imported from
    tool_name: str = ""
    action: str = ""
    outcome: str = "ok"
    subagent: str = ""
    verifies: str = ""  # see `Reading.check`
    passed: bool = True
    error: str = ""  # a signature, for knowing it again and never for showing
    command: str = ""  # if it is a check that can be run again, in `folder`
    folder: str = ""
    raw_size: int = 0
    former_id: int | None = None
    commits: tuple[Commit, ...] = ()
    pull_requests: tuple[PullRequest, ...] = ()

    @property
    def has_shipped(self) -> bool:
        return bool(self.commits or self.pull_requests)


class Quoted(Struct, frozen=True, array_like=True):
    """Text with the keys of the events whose words it has."""

    text: str = ""
    sources: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.text)


class Check(Struct, frozen=True):
    """A run of tests, a linter, a type checker or a build."""

    id: int
    key: str
    kind: str
    passed: bool
    text: str
    is_current: bool  # no file has changed since


class Step(Struct, frozen=True, omit_defaults=True):
    """Something left to do."""

    id: str  # such as 58.3: the record that names it, and its number there
    text: str
    at: int
    source: str  # that record's key
    closed_by: str = ""  # the key of the event that ticked it off


class TodoChange(Struct, frozen=True, array_like=True):
    id: int  # of the call
    key: str
    at: int
    whole: bool  # it gives the whole list, and not one task
    todos: tuple[Todo, ...]


class Turn(Struct, kw_only=True, omit_defaults=True):
    """A prompt and all that the agent did about it, in brief."""

    id: int  # of its prompt, or of the summary for what came before any
    key: str
    keys: tuple[str, ...]  # of all copies of that
    session_id: str
    agent: str
    agent_turn: str = ""  # the agent's own id for it
    place: Place | None = None
    project: str = ""
    project_id: str = ""
    branch: str = ""
    first_at: int
    last_at: int
    first_prompt: int  # prompt numbers, both included
    last_prompt: int
    live: bool = False  # hooks or posts reported it while it ran
    historic: bool = False  # a transcript or another store told of it
    scripted: bool = False
    undone: bool = False
    calls: int = 0
    words: int = 0  # of its prompt
    request: Quoted = Quoted()
    keys_named: tuple[str, ...] = ()  # what looks like a ticket in its prompts
    reply: Quoted = Quoted()  # the opening of its closing reply
    reply_id: int = 0
    ends_asking: bool = False  # that reply's last line is a question
    plan: Plan | None = None
    plan_key: str = ""
    files_changed: tuple[str, ...] = ()  # the most often changed first
    files_read: tuple[str, ...] = ()
    commits: tuple[Commit, ...] = ()
    pull_requests: tuple[PullRequest, ...] = ()
    shipped_by: tuple[str, ...] = ()  # the keys of the events that tell of those two
    ends_committed: bool = False
    merged: tuple[str, ...] = ()  # branches
    check: Check | None = None
    todos: tuple[TodoChange, ...] = ()
    todos_are_current: bool = False  # no commit has come since
    steps: tuple[Step, ...] = ()  # that its closing reply lists
    hearsay: tuple[str, ...] = ()  # the lessons in its prompt or in its tools' output

    @property
    def has_worked(self) -> bool:
        return bool(self.files_changed or self.commits or self.pull_requests)


class Piece(Struct, kw_only=True, omit_defaults=True):
    """A piece of work: a run of turns with one aim."""

    id: int  # of its first turn
    key: str
    session_id: str
    agent: str
    project: str
    project_id: str
    branch: str
    first_at: int
    last_at: int
    first_prompt: int
    last_prompt: int
    minor: bool = False  # nothing was done, or nobody but a program or an agent asked for it
    author: str = "rules"  # or model, or import
    title: str
    is_named: bool = False  # by somebody who knew what it was, and not after its prompt
    is_corrected: bool = False  # so what was said in it is not to be trusted
    request: str = ""
    outcome: str = ""
    why: str = ""
    reply: str = ""  # the opening of its last closing reply
    reply_id: int = 0
    sources: tuple[str, ...] = ()  # the keys of the events that all this quotes
    failures: tuple[str, ...] = ()  # as a model worded them
    check: Check | None = None
    files_changed: tuple[str, ...] = ()
    files_read: tuple[str, ...] = ()  # and not changed
    commits: tuple[Commit, ...] = ()
    pull_requests: tuple[PullRequest, ...] = ()
    ends_committed: bool = False
    tickets: tuple[str, ...] = ()
    keys_named: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()

    @property
    def has_worked(self) -> bool:
        shipped = (request for request in self.pull_requests if request.action != "linked")
        return bool(self.files_changed or self.commits or any(shipped))

    @property
    def has_steps(self) -> bool:
        return bool(self.steps)


class Mention(Struct, kw_only=True, omit_defaults=True):
    """A lesson as one session wrote it. `settling` makes one lesson of those that say the same."""

    record: int  # the id of the message or the call that holds it
    number: int
    keys: tuple[str, ...]  # of that record's copies
    sources: tuple[str, ...] = ()  # of a model's answer that gave it
    source_id: str | None = None
    session_id: str
    agent: str
    project: str
    project_id: str
    branch: str
    prompt_number: int
    at: int
    kind: str
    said: str  # as it was written
    text: str  # as it stands, after any correction
    when: str = ""
    files: tuple[str, ...] = ()  # that it names
    replaces: tuple[LessonKey, ...] = ()
    in_prompt: bool = False
    verdict: Verdict | None = None  # the user's last word on it
    judged_by: str = ""  # the key of that event
    judged_at: int = 0
    closed_by: str = ""  # the key of the event that ticked it off

    @property
    def id(self) -> str:
        return f"{self.record}.{self.number}"

    @property
    def order(self) -> tuple[int, tuple[str, ...], int]:
        """In time, and the same in every home."""
        return self.at, self.keys, self.number


class SummaryLine(Struct, frozen=True, array_like=True):
    """An item of a summary, with what a correction of it names."""

    text: str
    key: str
    part: str
    sources: tuple[str, ...] = ()


class SessionSummary(Struct, kw_only=True):
    id: int
    session_id: str
    agent: str
    project: str
    project_id: str
    at: int  # of the session's last activity
    author: str
    corrected: bool
    minor: bool
    outcome: str
    lines: dict[str, tuple[SummaryLine, ...]]  # the title, and the lists that can be corrected
    next_steps: tuple[str, ...]
    superseded: tuple[str, ...] = ()  # the requests and steps of another tool's earlier summaries
    commits: tuple[Commit, ...]
    pull_requests: tuple[PullRequest, ...]
    tickets: tuple[str, ...]

    @property
    def title(self) -> str:
        return self.lines["title"][0].text

    @property
    def sections(self) -> Summary:
        lists = {name: tuple(line.text for line in lines) for name, lines in self.lines.items()}
        del lists["title"]
        return Summary(request=self.title, next_steps=self.next_steps, **lists)


class Ending(Struct, frozen=True):
    """A branch was merged or deleted."""

    session_id: str
    project_id: str
    branch: str
    at: int
    merged: bool
    tip: str = ""


class Reversal(Struct, frozen=True):
    """A model found that a turn undid a decision or did what was open, named by key or by text."""

    session_id: str
    project_id: str
    branch: str
    at: int
    name: str


class Telling(Struct, frozen=True):
    """A session was told a lesson."""

    session_id: str
    at: int
    key: str
    number: int


class Session(Struct, kw_only=True):
    """The fields are the columns of `sdk_sessions`."""

    sdk_session_id: str
    project: str
    project_id: str
    agent: str
    status: str
    created_at: str
    completed_at: str | None
    summary_id: int | None
    branch: str  # the last one that it worked on
    continues: str
    place: Place | None
    first_at: int
    last_at: int
