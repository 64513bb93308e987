"""What a user tells memlog about its own records."""

from memlog.events.envelope import Body, Derived, Place


class RecordCorrected(Derived, frozen=True, kw_only=True, tag="record_corrected"):
    """New wording for the record that `inputs` make up."""

    holds_text = True

    text: str


class StepClosed(Derived, frozen=True, kw_only=True, tag="step_closed"):
    """A next step is done. It is named by its text, since rules may split steps differently."""

    holds_text = True

    text: str


class ProjectRenamed(Body, frozen=True, tag="project_renamed"):
    """About the project of the event's place."""

    name: str


class ProjectsMerged(Body, frozen=True, tag="projects_merged"):
    """The project of the event's place joins the project of `into`."""

    into: Place


class Forgotten(Body, frozen=True, kw_only=True, tag="forgotten"):
    """A tombstone. It hides what any of its fields names, and never holds text."""

    keys: tuple[str, ...] = ()
    sessions: tuple[str, ...] = ()
    between: tuple[int, int] | None = None  # both ends included


class Restored(Body, frozen=True, tag="restored"):
    tombstones: tuple[str, ...]


class Purged(Body, frozen=True, kw_only=True, tag="purged"):
    """These tombstones are final, and what they hide is erased in every home."""

    tombstones: tuple[str, ...]
    keys: tuple[str, ...]  # all that they hid, since it can't be traced once it is blank


class CapturePaused(Body, frozen=True, tag="capture_paused"):
    """Applies to the home that recorded it."""


class CaptureResumed(Body, frozen=True, tag="capture_resumed"):
    pass


class SessionExcluded(Body, frozen=True, tag="session_excluded"):
    """Nothing more of the event's session is recorded, from any source."""
