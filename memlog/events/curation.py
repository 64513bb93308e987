"""What a user tells memlog about its own records."""

from typing import Annotated

from memlog.events.clocks import Span
from memlog.events.envelope import Bookkeeping, Derived, Place
from memlog.events.texts import IDENTIFIER, Identifier


class RecordCorrected(Derived, frozen=True, kw_only=True, tag="record_corrected"):
    """New wording for the record that `inputs` make up."""

    text: str  # as it was given
    # What it changes, by the name of each part. Without any, `text` is read as a title and a body.
    parts: dict[Identifier, str] = {}  # noqa: RUF012


class StepClosed(Derived, frozen=True, kw_only=True, tag="step_closed"):
    """A next step is done. It is named by its text, since rules may split steps differently."""

    text: str


class EditUndone(Bookkeeping, frozen=True, tag="edit_undone"):
    """Takes back a correction, a closed step, a merge or the like, as if it had never been made."""

    edit: Identifier  # its key


class ProjectRenamed(Bookkeeping, frozen=True, tag="project_renamed"):
    """About the project of the event's place."""

    name: str


class ProjectsMerged(Bookkeeping, frozen=True, tag="projects_merged"):
    """The project of the event's place joins the project of `into`."""

    into: Annotated[Place, IDENTIFIER]


class Forgotten(Bookkeeping, frozen=True, kw_only=True, tag="forgotten"):
    """A tombstone. It hides what any of its fields names, and never holds text."""

    keys: tuple[Identifier, ...] = ()
    sessions: tuple[Identifier, ...] = ()
    # By session. One that begins at 0 takes the session's bookkeeping too.
    stretches: Annotated[dict[str, Span], IDENTIFIER] = {}  # noqa: RUF012
    between: Annotated[Span | None, IDENTIFIER] = None  # of its own home; no longer written


class Restored(Bookkeeping, frozen=True, tag="restored"):
    tombstones: tuple[Identifier, ...]


class Purged(Bookkeeping, frozen=True, kw_only=True, tag="purged"):
    """These tombstones are final, and what they hide is erased in every home."""

    tombstones: tuple[Identifier, ...]
    keys: tuple[Identifier, ...]  # all that they hid, since it can't be traced once it is blank


class CapturePaused(Bookkeeping, frozen=True, tag="capture_paused"):
    """Applies to the home that recorded it."""


class CaptureResumed(Bookkeeping, frozen=True, tag="capture_resumed"):
    pass


class SessionExcluded(Bookkeeping, frozen=True, tag="session_excluded"):
    """Nothing more of the event's session is recorded, from any source."""


class ExclusionVisited(Bookkeeping, frozen=True, tag="exclusion_visited"):
    """The session went to an excluded folder, so the agent's words are left out for that turn."""

    stayed: bool = False  # its shell was left there, so later turns are too
