"""What was done, decided and left open in a span of time, to paste into a stand-up."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator

from msgspec import Struct

from memlog import clock
from memlog.projections.summaries import decisions, steps, work
from memlog.projections.summaries.work import Work
from memlog.records.markdown import document, plain, section
from memlog.records.overlap import adds
from memlog.records.projects import project_meant
from memlog.records.rendering import shortened
from memlog.text import counted

_NO_PROJECT = "none"  # an id that no work has, since an empty one means all
_BRIEF = 60  # characters of a title
_SHIPPED = 2  # commits or pull requests that are named beside it
_STEPS = 100  # of a project, among which those of these pieces are looked for


class Item(Struct, frozen=True):
    id: str  # for `show`
    text: str
    detail: str = ""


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
) -> Recap:
    """With no `since`, from the last day of work before today, which on a Monday is Friday."""
    found = project_meant(db, project, folder)
    project_id = found.id if found else _NO_PROJECT if folder else ""
    end = clock.LATEST if until is None else until
    start = _last_working_day(db, project_id, branch, until) if since is None else since
    pieces = work.during(db, project_id, start, end)
    pieces = [piece for piece in pieces if branch in ("", piece.branch)]
    # What programs ran is nobody's work, unless it is all that there is.
    own = [piece for piece in pieces if not piece.one_off] or pieces
    by_branch: dict[tuple[str, str, str], list[Work]] = defaultdict(list)
    for piece in own:
        by_branch[piece.project, piece.project_id, piece.branch].append(piece)
    in_order = sorted(by_branch.values(), key=lambda each: (each[0].project, each[0].project_id))
    groups = [_group(db, each, start, end) for each in in_order]
    span = f"since {_day(start)}" if until is None else f"from {_day(start)} to {_day(until)}"
    scripted = len(pieces) - len(own)
    markdown = document(
        f"# Work {span}" if groups else f"No work is recorded {span}.",
        *(block for group in groups for block in _blocks(group)),
        f"Left out: {counted(scripted, 'scripted run')}." * bool(scripted),
    )
    return Recap(
        clock.to_iso(start), None if until is None else clock.to_iso(until), groups, markdown
    )


def _last_working_day(
    db: sqlite3.Connection, project_id: str, branch: str, until: int | None
) -> int:
    today = clock.local_date(clock.now())
    before = clock.span_of(today, today)[0] - 1 if until is None else until
    latest = work.latest(db, project_id, branch or None, until=before, scripted=False, limit=1)
    day = clock.local_date(latest[0].last_at if latest else before)
    return clock.span_of(day, day)[0]


def _group(db: sqlite3.Connection, pieces: list[Work], since: int, until: int) -> Group:
    ids = {piece.id for piece in pieces}
    made = (each for each in decisions.of_work(db, ids) if since <= each.at <= until)
    left = steps.open_steps(db, pieces[0].project_id, pieces[0].branch, limit=_STEPS)
    awaited = {(step.work_id, step.awaits) for step in left}
    unchanged = [piece for piece in pieces if not _changed_something(piece)]
    return Group(
        project=pieces[0].project,
        branch=pieces[0].branch,
        done=[_item(piece, awaited, until) for piece in pieces if _changed_something(piece)],
        explored=[_item(piece, awaited, until) for piece in unchanged if _was_looked_into(piece)],
        minor=[Item(str(p.id), p.title) for p in unchanged if not _was_looked_into(p)],
        decided=[Item(str(each.id), each.text) for each in made if not each.replaced],
        open=[Item(step.id, step.text) for step in left if step.work_id in ids],
    )


def _changed_something(piece: Work) -> bool:
    return bool(piece.files_changed or piece.commits or piece.pull_requests)


def _item(piece: Work, awaited: Collection[tuple[int, str]], until: int) -> Item:
    requests = {each.number: each.action for each in piece.pull_requests if each.number}
    marks = [*piece.tickets, *(f"PR {number} {action}" for number, action in requests.items())]
    if piece.check and not piece.check.passed and (piece.id, piece.check.kind) in awaited:
        marks.append(f"{piece.check.kind} still failing")
    marks += ["finished later"] * (piece.last_at > until)
    # What was shipped has been put into words by someone who knew, and a request often rambles.
    shipped = [each.title for each in piece.pull_requests if each.action == "opened" and each.title]
    shipped = list(dict.fromkeys(shipped or (commit.subject for commit in piece.commits)))
    is_needless = shipped and (len(piece.title) > _BRIEF or not adds(piece.title, *shipped))
    text, *rest = [piece.title] * (not is_needless) + shipped
    more = f"; and {len(rest) - _SHIPPED} more" * (len(rest) > _SHIPPED)
    return Item(
        str(piece.id),
        f"{text} ({', '.join(marks)})" if marks else text,
        "; ".join(rest[:_SHIPPED]) + more if shipped else shortened(piece.outcome),
    )


def _was_looked_into(piece: Work) -> bool:
    return bool(piece.files_read or piece.check or piece.why or piece.failures)


def _blocks(group: Group) -> Iterator[str]:
    yield "## " + ", ".join(map(plain, filter(None, (group.project, group.branch))))
    lists = group.done, group.explored, group.decided, group.open
    for heading, items in zip(("Done", "Looked into", "Decided", "Open"), lists, strict=True):
        yield section(f"**{heading}**", map(_line, items))
    if group.minor:
        yield "Also: " + "; ".join(dict.fromkeys(plain(item.text, 80) for item in group.minor))


def _line(item: Item) -> str:
    return " — ".join(filter(None, (plain(item.text), plain(item.detail, 400))))


def _day(at: int) -> str:
    return f"{clock.local_date(at):%A %Y-%m-%d}"
