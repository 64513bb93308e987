"""What the rules make of one call, and the limits that every note keeps to."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from memlog.events import Note
from memlog.projections.rules.wording import clipped
from memlog.source_code import is_markdown

HOUSEKEEPING, LOOK, RESULT, MILESTONE = range(4)
TITLE_LENGTH = 100
LIST_LENGTH = 900  # of the names in one fact; beyond it they are only counted
_LINE_LENGTH = 240
_MOST_FILES = 50
_MOST_NAMES = 40


class Commit(Struct, frozen=True):
    subject: str
    body: str = ""  # without its trailers
    hash: str = ""  # this and the branch are empty where git was told to be quiet
    branch: str = ""
    amends: bool = False  # it takes the place of the one before


class PullRequest(Struct, frozen=True):
    """What a call doesn't show stays empty: `gh pr merge` names no title, nor always a number."""

    action: Literal["opened", "edited", "merged", "closed"]
    number: int | None = None
    title: str = ""
    url: str = ""
    body: str = ""
    branch: str = ""


class Choice(NamedTuple):
    """Something decided. Any part but `text` may be unknown."""

    text: str  # one line that stands on its own
    subject: str = ""
    chosen: str = ""
    rejected: str = ""
    reason: str = ""


class Plan(NamedTuple):
    title: str
    aim: str = ""  # why it is needed, in its own words
    decisions: tuple[str, ...] = ()


class Document(NamedTuple):
    path: str
    title: str


class Details(NamedTuple):
    """What a call tells the summaries, beyond its note."""

    plan: Plan | None = None  # approved or not
    choices: tuple[Choice, ...] = ()
    merged: str = ""  # a branch
    failing: tuple[str, ...] = ()  # tests
    names: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each file with what it defines
    document: Document | None = None  # that it created
    is_partial: bool = False  # it ran only some of the tests
    is_bare: bool = False  # its title says that tests failed, and neither which nor why


class Reading(NamedTuple):
    """What the rules make of a call on its own."""

    note: Note
    # 0 housekeeping, 1 a look around, 2 a change or a result, 3 a commit or a decision
    weight: int = LOOK
    # What a command verified, such as "tests"; equal for two runs that verify the same thing.
    # One that verified several things joins them with " && ": see `settles`.
    check: str = ""
    passed: bool = True
    # A failed command's error, without what varies between two occurrences; "" if it is vague.
    error: str = ""
    commits: tuple[Commit, ...] = ()
    pull_requests: tuple[PullRequest, ...] = ()
    details: Details | None = None


def settles(passed_check: str, failed_check: str) -> bool:
    """Whether a pass of the one check shows that a failure of the other is over."""
    verified = passed_check.split(" && ")
    return bool(failed_check) and all(part in verified for part in failed_check.split(" && "))


def note(
    title: str,
    narrative: str = "",
    facts: Iterable[str] = (),
    *,
    type: str = "discovery",
    concepts: tuple[str, ...] = (),
    read: Sequence[str] = (),
    modified: Sequence[str] = (),
) -> Note:
    """A note of printable single lines, none of which only repeats the title."""
    title = clipped(title, TITLE_LENGTH)
    narrative = clipped(narrative, _LINE_LENGTH)
    lines = dict.fromkeys([clipped(fact, 4 * _LINE_LENGTH) for fact in facts])
    return Note(
        title=title,
        type=type,
        narrative="" if narrative in title else narrative,
        facts=tuple([line for line in lines if line not in title and line not in narrative]),
        concepts=concepts,
        files_read=_distinct(read),
        files_modified=_distinct(modified),
    )


def defining(names: Mapping[str, Sequence[str]]) -> Details | None:
    """The details of a call that showed these definitions in these files."""
    shown = tuple(
        (path, tuple(each[:_MOST_NAMES]))
        for path, each in names.items()
        if each and not is_markdown(path)
    )
    return Details(names=shown) if shown else None


def was_cut(text: str) -> bool:
    """Whether capture trimmed the text, so that counting its lines would mislead."""
    return " characters cut …]\n" in text


def _distinct(paths: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, paths)))[:_MOST_FILES] if paths else ()
