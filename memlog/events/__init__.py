"""The vocabulary of the log. What is stored can never change, so see docs/extending.md first."""

from memlog.events.activity import (
    Action,
    BranchSeen,
    CallRefused,
    CallUpdated,
    ContextCompacted,
    Edit,
    Message,
    Outcome,
    PromptSubmitted,
    PullRequestLinked,
    ReplyGiven,
    SessionContinued,
    SessionDelegated,
    SessionEnded,
    SessionNamed,
    SessionStarted,
    Todo,
    ToolCalled,
    Via,
)
from memlog.events.checkouts import BranchEnded, CommitSeen
from memlog.events.curation import (
    CapturePaused,
    CaptureResumed,
    Change,
    EditUndone,
    ExclusionVisited,
    Forgotten,
    ProjectRenamed,
    ProjectsMerged,
    Purged,
    RecordCorrected,
    Restored,
    SessionExcluded,
    StepClosed,
)
from memlog.events.envelope import Body, Bookkeeping, Derived, Event, Place, new_event
from memlog.events.hindsight import Misread, Relocated, TakenBack
from memlog.events.lessons import LessonJudged, LessonsTold
from memlog.events.memories import (
    MemoryRecalled,
    MemoryRemembered,
    MemoryRemoved,
    MemoryRestored,
    MemoryTouched,
)
from memlog.events.texts import Identifier
from memlog.events.wordings import (
    OBSERVATION_TYPES,
    DistillationFailed,
    LessonsDistilled,
    NoteImported,
    Summary,
    SummaryImported,
    TurnDistilled,
    Wording,
    WorkWording,
)
