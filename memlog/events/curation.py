"""What a user tells memlog about its own records."""

from typing import Annotated, Any

from msgspec import Struct

from memlog.events.clocks import Span
from memlog.events.envelope import Bookkeeping, Derived, Place
from memlog.events.texts import IDENTIFIER, Identifier


class Change(Struct, frozen=True):
    key: Identifier  # of the event that began the record, the piece of work or the lesson
    part: Identifier
    text: str


class RecordCorrected(Derived, frozen=True, kw_only=True, tag="record_corrected"):
    """New wording. `inputs` include what the old wording quoted, since much of that may stay."""

    version = 2
    changes: tuple[Change, ...]


def title_and_body(text: str) -> dict[str, str]:
    """One line is a title, and leaves the body alone."""
    title, _, body = text.strip().partition("\n")
    return {"title": title.strip()} | ({"body": body.strip()} if body else {})


def correction_from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    """It was about the one record that its inputs make up, and at first it named no parts."""
    parts = old.get("parts") or title_and_body(old["text"]) | {"text": old["text"]}
    changes = [
        {"key": key, "part": part, "text": text}
        for key in old["inputs"]
        for part, text in parts.items()
    ]
    return {"inputs": old["inputs"], "changes": changes}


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
    """The session went to an excluded folder, so the agent's words are left out from then on."""

    stayed: bool = False  # its shell was left there, so later prompts are too
