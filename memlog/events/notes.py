"""Wording that memlog's rules can't produce again: a model's answers, and other tools' notes."""

from msgspec import Struct

from memlog.events.envelope import Body, Derived

OBSERVATION_TYPES = ("discovery", "feature", "change", "bugfix", "decision", "refactor")


class Note(Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str
    type: str  # one of OBSERVATION_TYPES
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


class TurnDistilled(Derived, frozen=True, kw_only=True, tag="turn_distilled"):
    """A model's answer about one turn, or one part of a long turn."""

    holds_text = True

    covers: tuple[str, ...]  # the inputs that were paid for here; the rest were background
    through: int  # the time of the last of them
    notes: dict[str, Note]  # by the key of the call that each rewords
    summary: Summary  # of the session, up to `through`
    reversed: tuple[str, ...] = ()  # keys of earlier decisions
    finished: tuple[str, ...] = ()  # texts of earlier next steps
    model: str
    prompt_version: int
    input_tokens: int
    output_tokens: int


class DistillationFailed(Body, frozen=True, kw_only=True, tag="distillation_failed"):
    """The model gave no usable answer, and is not asked about these events again."""

    covers: tuple[str, ...]
    reason: str
    model: str
    prompt_version: int
    input_tokens: int
    output_tokens: int


class NoteImported(Body, frozen=True, kw_only=True, tag="note_imported"):
    holds_text = True

    note: Note
    source: str  # the tool that wrote it
    former_id: int | None = None  # its id there, which people may still cite


class SummaryImported(Body, frozen=True, kw_only=True, tag="summary_imported"):
    holds_text = True

    summary: Summary
    source: str
