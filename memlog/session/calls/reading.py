"""What the rules make of one call, and the limits that all wording keeps to."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from memlog.events import Wording
from memlog.text import distinct, one_line

HOUSEKEEPING, LOOK, RESULT, MILESTONE = range(4)
TITLE_LENGTH = 100
LIST_LENGTH = 900  # of the names in one fact; beyond it they are only counted
_LINE_LENGTH = 240
_MOST_FILES = 50


class Commit(Struct, frozen=True):
    subject: str
    body: str = ""  # without its trailers
    hash: str = ""  # this and the branch are empty where git was told to be quiet
    branch: str = ""
    amends: bool = False  # it takes the place of the one before


class PullRequest(Struct, frozen=True):
    """What a call doesn't show stays empty: `gh pr merge` names no title, nor always a number."""

    action: Literal["opened", "edited", "merged", "closed", "linked"]
    number: int | None = None
    title: str = ""
    url: str = ""
    body: str = ""
    branch: str = ""


class Plan(Struct, frozen=True):
    title: str
    aim: str = ""  # its opening words


class Reading(NamedTuple):
    """What the rules make of a call on its own."""

    wording: Wording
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
    merged: str = ""  # a branch
    plan: Plan | None = None  # that was approved


def settles(passed_check: str, failed_check: str) -> bool:
    """Whether a pass of the one check shows that a failure of the other is over."""
    verified = passed_check.split(" && ")
    return bool(failed_check) and all(part in verified for part in failed_check.split(" && "))


def worded(
    title: str,
    narrative: str = "",
    facts: Iterable[str] = (),
    *,
    type: str = "discovery",
    concepts: tuple[str, ...] = (),
    read: Sequence[str] = (),
    modified: Sequence[str] = (),
) -> Wording:
    """Printable single lines, none of which only repeats the title."""
    title = one_line(title, TITLE_LENGTH)
    narrative = one_line(narrative, _LINE_LENGTH)
    lines = dict.fromkeys([one_line(fact, 4 * _LINE_LENGTH) for fact in facts])
    return Wording(
        title=title,
        type=type,
        narrative="" if narrative in title else narrative,
        facts=tuple([line for line in lines if line not in title and line not in narrative]),
        concepts=concepts,
        files_read=distinct(read)[:_MOST_FILES],
        files_modified=distinct(modified)[:_MOST_FILES],
    )


def was_cut(text: str) -> bool:
    """Whether capture trimmed the text, so that counting its lines would mislead."""
    return " characters cut …]\n" in text
