"""What was done, decided and left open in a span of time, to paste into a stand-up."""

import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from msgspec import Struct

from memlog import clock
from memlog.projections.tables import pieces
from memlog.recall.records import items
from memlog.recall.records.items import Item
from memlog.recall.records.markdown import document, plain, section
from memlog.recall.records.projects import project_meant
from memlog.session.model import Piece
from memlog.text import counted

_NO_PROJECT = "none"  # an id that no work has, since an empty one means all
_LOOKED_INTO = 3


class Group(Struct, frozen=True):
    project: str
    branch: str
    done: list[Item]
    explored: list[Item]  # work that changed nothing
    minor: list[Item]  # nor read or checked anything: a question, or a chore
    decided: list[Item]
    open: list[Item]


class Recap(Struct, frozen=True):
    since: str
    until: str | None
    groups: list[Group]
    markdown: str


def recap(
    db: sqlite3.Connection,
    project: str | None = None,
    folder: str = "",
    since: int | None = None,
    until: int | None = None,
    branch: str = "",
    among: Container[str] | None = None,
) -> Recap:
    """With no `since`, from the last day of work before today, which on a Monday is Friday.

    `among` confines it to some sessions, by their ids.
    """
    found = project_meant(db, project, folder)
    project_id = found.id if found else _NO_PROJECT if folder else ""
    end = clock.LATEST if until is None else until
    start = _last_working_day(db, project_id, branch, until, among) if since is None else since
    during = _of(pieces.during(db, project_id, start, end), among)
    every = [each for each in during if branch in ("", each.branch)]
    # What programs and other agents asked for counts only if it shipped, or is all that there is.
    own = [each for each in every if not each.minor or each.commits or each.pull_requests] or every
    by_branch: dict[tuple[str, str, str], list[Piece]] = defaultdict(list)
    for piece in own:
        by_branch[piece.project, piece.project_id, piece.branch].append(piece)
    in_order = sorted(by_branch.values(), key=lambda each: (each[0].project, each[0].project_id))
    productive = {piece.session_id for piece in own if piece.has_worked}
    groups = [_group(db, each, productive) for each in in_order]
    span = _span(start, until)
    scripted = sum(bool(each.outcome) for each in every if each not in own)
    markdown = document(
        f"# Work {span}" if groups else f"No work is recorded {span}.",
        *(block for group in groups for block in _blocks(group, len(groups) == 1)),
        f"Left out: {counted(scripted, 'scripted run')}." if scripted else "",
    )
    return Recap(
        clock.to_iso(start), None if until is None else clock.to_iso(until), groups, markdown
    )


def _last_working_day(
    db: sqlite3.Connection,
    project_id: str,
    branch: str,
    until: int | None,
    among: Container[str] | None,
) -> int:
    today = clock.local_date(clock.now())
    before = clock.span_of(today, today)[0] - 1 if until is None else until
    limit = 1 if among is None else -1
    work = pieces.latest(db, project_id, branch or None, until=before, minor=False, limit=limit)
    latest = _of(work, among)
    day = clock.local_date(latest[0].last_at if latest else before)
    return clock.span_of(day, day)[0]


def _of(work: list[Piece], sessions: Container[str] | None) -> list[Piece]:
    return [each for each in work if sessions is None or each.session_id in sessions]


def _group(db: sqlite3.Connection, work: Sequence[Piece], productive: Container[str]) -> Group:
    """What a `productive` session looked into was on the way to what it did."""
    learned = items.lessons_of(db, work)
    unchanged = [piece for piece in work if piece.session_id not in productive]
    return Group(
        project=work[0].project,
        branch=work[0].branch,
        done=items.done_in(work),
        explored=[items.told_of(each) for each in unchanged if each.files_read or each.check],
        minor=[
            Item(str(each.id), each.title)
            for each in unchanged
            if not (each.files_read or each.check)
        ],
        decided=items.of_kind(learned, "decision"),
        open=items.still_open(db, work, learned),
    )


def _blocks(group: Group, is_all: bool) -> Iterator[str]:
    """Beside work that was done, what was only looked into is noise at a stand-up."""
    explored = group.explored or (group.minor if is_all else [])
    lists = {
        "Done": group.done,
        "Looked into": [] if group.done else explored[-_LOOKED_INTO:],
        "Decided": group.decided,
        "Open": group.open,
    }
    if any(lists.values()):
        yield "## " + ", ".join(map(plain, filter(None, (group.project, group.branch))))
        yield from (
            section(f"**{name}**", (item.line for item in each)) for name, each in lists.items()
        )


def _span(start: int, until: int | None) -> str:
    first = f"{clock.local_date(start):%A %Y-%m-%d}"
    if until is None:
        return f"since {first}"
    last = f"{clock.local_date(until):%A %Y-%m-%d}"
    return f"on {first}" if first == last else f"from {first} to {last}"
