"""All that a colleague or another agent needs to carry on a session, or a branch."""

import shlex
import sqlite3
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from memlog import clock, markdown
from memlog.errors import MemlogError, NotFound
from memlog.projections.tables import lessons, pieces, sessions
from memlog.recall.records import items, listing
from memlog.recall.records.checks import checks_of
from memlog.recall.records.items import Item
from memlog.recall.records.listing import Listed
from memlog.recall.records.markdown import code, document, plain, section
from memlog.recall.records.projects import require_project
from memlog.recall.records.sessions import find_session
from memlog.session.calls.paths import is_outside
from memlog.session.model import Piece
from memlog.session.pieces import merged_requests
from memlog.session.summary import main_piece
from memlog.session.titles import length
from memlog.text import counted, distinct

_ITEMS = 20  # the latest
_FILES = 12


class Handover(Struct, frozen=True, kw_only=True):
    title: str
    session: Listed  # the last one
    goal: str
    state: list[str]
    work: list[Item]
    left_out: int  # earlier items of that
    decisions: list[Item]
    failures: tuple[str, ...]  # traps and dead ends
    advice: list[Item]
    files_changed: tuple[str, ...]
    commands: list[str]
    open_steps: list[Item]
    markdown: str = ""


def handover(
    db: sqlite3.Connection,
    session: str = "",
    *,
    branch: str = "",
    project: str | None = None,
    folder: str = "",
) -> Handover:
    """Of a session with those that it carries on, or of a branch, or else of the last session."""
    if session and branch:
        raise MemlogError("Name a session or a branch, but not both.")
    if branch:
        work = pieces.latest(db, require_project(db, project, folder).id, branch, limit=-1)[::-1]
    else:
        chain = _chain(db, find_session(db, session) if session else _last(db, project, folder))
        work = [piece for id_ in chain for piece in pieces.of_session(db, id_)]
    if not (work and (last := listing.session(db, work[-1].session_id, work[-1].project_id))):
        raise NotFound(f"No work is recorded for {branch or session}. See `memlog sessions`.")
    learned, done = items.lessons_of(db, work), items.done_in(work)
    done = done or [items.told_of(piece) for piece in work[:-1] if piece.outcome]
    standing = [each for each in lessons.of_project(db, work[-1].project_id) if each.stands]
    checks = checks_of(db, work[-1].project_id, standing, {piece.session_id for piece in work})
    traps = (item.text for item in items.of_kind(learned, "gotcha"))
    # A session that went from branch to branch is carried on where it ended.
    own = [each for each in work if not each.minor] or work
    ended_on = next((each for each in own[::-1] if each.has_worked), own[-1]).branch
    there = [each for each in own if each.branch == ended_on]
    proposed = [each for each in there if items.opens_request(each)][-1:]
    current = main_piece(proposed or [each for each in there if each.is_named] or there)
    title = current.title if last.title in {each.title for each in own} else last.title
    made = Handover(
        title=f"branch {branch}" if branch else title,
        session=last,
        goal=_goal(current),
        state=list(_state(db, work)),
        work=done[-_ITEMS:],
        left_out=max(len(done) - _ITEMS, 0),
        decisions=items.of_kind(learned, "decision")[-_ITEMS:],
        failures=distinct((*traps, *(each for piece in work for each in piece.failures)))[-_ITEMS:],
        advice=items.of_kind(learned, "preference", "howto")[-_ITEMS:],
        files_changed=distinct(path for piece in reversed(work) for path in piece.files_changed),
        commands=[
            (f"cd {shlex.quote(c.folder)} && " if c.folder != "." else "") + c.command
            for c in checks
        ],
        open_steps=items.still_open(db, work, learned),
    )
    when = f"last worked on {clock.to_local(clock.to_iso(work[-1].last_at))} with {last.agent}"
    about = (last.project, work[-1].branch, *(key for piece in work for key in piece.tickets), when)
    return replace(made, markdown=_markdown(made, distinct(about)))


def _last(db: sqlite3.Connection, project: str | None, folder: str) -> str:
    """A person's session, if there is one."""
    project_id = require_project(db, project, folder).id
    latest = pieces.latest(db, project_id, minor=False, limit=1) or pieces.latest(
        db, project_id, limit=1
    )
    if not latest:
        raise NotFound("No session is recorded for this project.")
    return latest[0].session_id


def _chain(db: sqlite3.Connection, session_id: str) -> list[str]:
    """The session after those that it carries on."""
    chain: list[str] = []
    while session_id not in chain and (row := sessions.by_id(db, session_id)):
        chain.insert(0, session_id)
        session_id = row["continues"]
    return chain


def _goal(piece: Piece) -> str:
    """In a plan's or a commit's words, or else in the user's."""
    if piece.is_named and piece.why:
        return f"{markdown.as_sentence(piece.title)} {piece.why}".strip()
    is_more = length(piece.request) > 1 and piece.request.rstrip(".") != piece.title
    return f"It began when the user asked: “{piece.request}”" if is_more else piece.title


def _state(db: sqlite3.Connection, work: Sequence[Piece]) -> Iterator[str]:
    last = work[-1]
    if (
        ending := pieces.ending_of(db, last.project_id, last.branch)
    ) and ending.at >= last.first_at:
        yield f"The branch has been {'merged' if ending.merged else 'deleted'}."
    requests = merged_requests(request for piece in work for request in piece.pull_requests)
    # One that is only linked to may be another project's.
    for each in ([each for each in requests if each.action != "linked"] or requests)[-3:]:
        if each.number and each.url:
            what = f" was {each.action}" if each.action != "linked" else ""
            yield f"PR #{each.number}{what}: {each.url}"
    changes = [piece for piece in work if piece.files_changed or piece.commits]
    if changes and changes[-1].ends_committed and (commit := changes[-1].commits[-1]):
        yield f"Last commit: {commit.hash} {commit.subject}".replace("  ", " ")
    elif changes and not any(each.action == "merged" for each in changes[-1].pull_requests):
        yield "No commit of the last changes is recorded."
    for piece in [piece for piece in work if piece.check][-1:]:
        assert piece.check
        is_got_past = piece.ends_committed and not piece.check.passed
        has_changed = any(p.files_changed and p.first_at > piece.last_at for p in work)
        if piece.check.is_current and not (is_got_past or has_changed):
            yield f"Last check: {piece.check.text}"
    for piece in [piece for piece in work if piece.reply][-1:]:
        yield f"The agent last said: “{piece.reply}”"


def _markdown(made: Handover, about: Sequence[str]) -> str:
    files = [path for path in made.files_changed if not is_outside(path)]
    resume, unlisted = made.session.resume, len(files) - _FILES
    earlier = [f"… {counted(made.left_out, 'earlier item')}"] if made.left_out else []
    changed = ", ".join(map(code, files[:_FILES]))
    changed += f" and {unlisted} more" if unlisted > 0 else ""
    goal = made.goal.removeprefix(markdown.as_sentence(made.title)).strip()
    work = [item.line for item in made.work]
    is_only_the_title = len(work) == 1 and plain(made.title) in work[0]
    return document(
        f"# Handover: {plain(made.title)}",
        plain(", ".join(about)) + ".",
        f"## Goal\n{plain(goal, 1000)}" if goal not in ("", made.title) else "",
        section("## State", (plain(line, 1000) for line in made.state)),
        section("## Open steps", (item.line for item in made.open_steps)),
        "" if is_only_the_title else section("## Work so far", (*earlier, *work)),
        section("## Decisions", (item.line for item in made.decisions)),
        section("## Traps and dead ends", (plain(text, 600) for text in made.failures)),
        section("## How to work here", (item.line for item in made.advice)),
        changed and f"## Files changed\n{changed}",
        section("## Checks that worked", map(code, made.commands)),
        resume and f"{code(resume)} reopens the session on its own machine.",
    )
