"""Wording that memlog's rules can't produce again: a model's answers, and other tools' notes."""

from msgspec import Struct

from memlog.events.envelope import Body, Bookkeeping, Derived
from memlog.events.texts import Identifier

OBSERVATION_TYPES = ("discovery", "feature", "change", "bugfix", "decision", "refactor")


class Wording(Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str
    type: Identifier  # one of OBSERVATION_TYPES
    narrative: str = ""
    facts: tuple[str, ...] = ()
    concepts: tuple[str, ...] = ()
    files_read: tuple[str, ...] = ()
    files_modified: tuple[str, ...] = ()


class Summary(Struct, frozen=True, kw_only=True, omit_defaults=True):
    request: str = ""
    investigated: tuple[str, ...] = ()
    learned: tuple[str, ...] = ()
    completed: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()


class WorkWording(Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str = ""
    outcome: str = ""
    why: str = ""
    failures: tuple[str, ...] = ()


class TurnDistilled(Derived, frozen=True, kw_only=True, tag="turn_distilled"):
    """A model's answer about one turn, or one part of a long turn."""

    covers: tuple[Identifier, ...]  # the inputs that were paid for here; the rest were background
    through: int  # the time of the last of them
    notes: dict[Identifier, Wording]  # by the key of the call that each rewords
    summary: Summary  # of the session, up to `through`
    reversed: tuple[Identifier, ...] = ()  # keys of earlier decisions
    finished: tuple[str, ...] = ()  # texts of earlier next steps
    replaced: tuple[str, ...] = ()  # texts of earlier decisions
    instructions: tuple[str, ...] = ()  # the user's words, quoted
    work: WorkWording | None = None  # of the piece of work that the turn is in
    model: Identifier
    prompt_version: int
    input_tokens: int
    output_tokens: int


class LessonsDistilled(Derived, frozen=True, kw_only=True, tag="lessons_distilled"):
    """The lessons that a model found in some turns of a session."""

    covers: tuple[Identifier, ...]
    lessons: dict[Identifier, tuple[str, ...]]  # as lines, by the key of the message they go with
    model: Identifier
    prompt_version: int
    input_tokens: int
    output_tokens: int


class DistillationFailed(Bookkeeping, frozen=True, kw_only=True, tag="distillation_failed"):
    """The model gave no usable answer, and is not asked about these events again."""

    covers: tuple[Identifier, ...]
    reason: str
    model: Identifier
    prompt_version: int
    input_tokens: int
    output_tokens: int


class NoteImported(Body, frozen=True, kw_only=True, tag="note_imported"):
    note: Wording
    source: Identifier  # the tool that wrote it
    former_id: int | None = None  # its id there, which people may still cite


class SummaryImported(Body, frozen=True, kw_only=True, tag="summary_imported"):
    summary: Summary
    source: Identifier
