"""All that a colleague or another agent needs to carry on a session, or a branch."""

import json
import shlex
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from memlog import clock
from memlog.errors import MemlogError, NotFound
from memlog.projections import records
from memlog.projections.foresight.commands import known_commands
from memlog.projections.summaries import decisions, queries, steps, work
from memlog.projections.summaries.work import Work
from memlog.projections.tables import observations, sessions
from memlog.records import listing
from memlog.records.listing import Session
from memlog.records.markdown import code, document, plain, section
from memlog.records.overlap import adds
from memlog.records.projects import require_project
from memlog.records.recap import Item
from memlog.records.sessions import find_session
from memlog.source_code import is_markdown
from memlog.text import counted

_PIECES = 20  # the first, and the latest
_FILES = 20
_RECORDS = 200  # the latest, among which an edit after the last commit is looked for
_FEW = 8  # commits, commands, and files that were only read


class Handover(Struct, frozen=True, kw_only=True):
    title: str
    session: Session  # the last one
    goal: str
    state: list[str]
    work: list[Item]
    left_out: int  # pieces of work, after the first
    decisions: list[Item]
    failures: list[str]
    files_changed: list[str]
    files_read: list[str]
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
        project_id = require_project(db, project, folder).id
        every = work.latest(db, project_id, branch, limit=-1)[::-1]
        left = steps.open_steps(db, project_id, branch)
    else:
        chain = _chain(db, find_session(db, session) if session else _last(db, project, folder))
        every = [piece for id_ in chain for piece in work.of_session(db, id_)]
        left = steps.distinct(
            s for id_ in chain for s in steps.of_session(db, id_) if s.state in ("open", "faded")
        )
    if not every:
        raise NotFound(f"No work is recorded for {branch or session}. See `memlog sessions`.")
    pieces = [every[0], *every[1:][-(_PIECES - 1) :]]
    last = listing.session(db, pieces[-1].session_id)
    assert last
    title = f"branch {branch}" if branch else last.title
    changed = _distinct(path for piece in reversed(every) for path in piece.files_changed)
    read = _distinct(path for piece in reversed(pieces) for path in piece.files_read)
    standing = (each for each in decisions.of_work(db, [p.id for p in every]) if not each.replaced)
    made = Handover(
        title=title,
        session=last,
        goal=_goal(db, every, title),
        state=list(_state(db, every)),
        work=list(_told(pieces)),
        left_out=len(every) - len(pieces),
        decisions=[Item(str(each.id), each.text) for each in standing][-_PIECES:],
        failures=_distinct(failure for piece in every for failure in piece.failures)[-_PIECES:],
        files_changed=changed,
        files_read=[path for path in read if path not in changed][:_FEW],
        commands=list(_commands(db, every)),
        open_steps=[Item(step.id, step.text) for step in left],
    )
    # A branch's last session may have gone on to other branches.
    links, at = ([], clock.to_iso(every[-1].last_at)) if branch else (last.links, last.last_at)
    when = f"last worked on {clock.to_local(at)} with {last.agent}"
    return replace(made, markdown=_markdown(made, _distinct((last.project, *links, when))))


def _last(db: sqlite3.Connection, project: str | None, folder: str) -> str:
    """A person's session, if there is one."""
    latest_of = partial(queries.latest_accounts, db, require_project(db, project, folder).id)
    latest = latest_of(scripted=False, limit=1) or latest_of(limit=1)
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


def _goal(db: sqlite3.Connection, pieces: Sequence[Work], heading: str) -> str:
    """That of the piece which the first session is named after. It may have begun with another."""
    first = listing.session(db, pieces[0].session_id)
    main = next((piece for piece in pieces if first and piece.title == first.title), pieces[0])
    if main.asked and adds(main.title, main.asked, heading):
        return f"{main.title} — {main.asked}"
    return main.asked or main.title


def _told(pieces: Sequence[Work]) -> Iterator[Item]:
    """A plan and the work on it have one reason, which is given once."""
    given: set[str] = set()
    for piece in pieces:
        is_new = piece.why not in given and adds(piece.why, piece.outcome)
        why = f"Why: {piece.why}" * is_new
        yield Item(str(piece.id), piece.title, f"{piece.outcome} {why}".strip())
        given.add(piece.why)


def _state(db: sqlite3.Connection, pieces: Sequence[Work]) -> Iterator[str]:
    code_changed = False
    for piece in reversed(pieces):
        if check := piece.check:  # whose text tells of the changes within its own piece
            is_stale = code_changed and check.is_current
            yield f"Last check: {check.text}" + " (before the last changes)" * is_stale
            break
        code_changed |= not all(map(is_markdown, piece.files_changed))
    requests = [each for piece in pieces for each in piece.pull_requests if each.number]
    for number, action in {each.number: each.action for each in requests}.items():
        known = [each for each in requests if each.number == number]
        about = (max((each.title for each in known), key=len), max(each.url for each in known))
        yield " ".join(filter(None, (f"PR {number} {action}:", *about))).removesuffix(":")
    for commit in [each for piece in pieces for each in piece.commits][-_FEW:]:
        yield f"Commit {commit.hash}".strip() + f": {commit.subject}"
    last_change = next((p for p in reversed(pieces) if p.files_changed or p.commits), None)
    if last_change and not _ends_committed(db, last_change):
        yield "No commit of the last changes is recorded."


def _ends_committed(db: sqlite3.Connection, piece: Work) -> bool:
    latest = records.around(
        db, "session_id", piece.session_id, (piece.last_at + 1, ""), _RECORDS, 0
    )
    for record in reversed(latest):
        if (call := observations.by_id(db, record.id)) and json.loads(call["commits"]):
            break
        if not set(record.files_modified).isdisjoint(piece.files_changed):
            return False
    return bool(piece.commits)


def _commands(db: sqlite3.Connection, pieces: Sequence[Work]) -> Iterator[str]:
    among = {piece.session_id for piece in pieces}
    for known in known_commands(db, pieces[-1].project_id, among)[:_FEW]:
        yield f"cd {shlex.quote(known.folder)} && " * (known.folder != ".") + known.text


def _markdown(made: Handover, about: Sequence[str]) -> str:
    resume = made.session.resume
    work_done = list(map(_line, made.work))
    if made.left_out:
        work_done.insert(1, f"… {counted(made.left_out, 'more piece')} of work")
    unlisted = len(made.files_changed) - _FILES
    changed = ", ".join(map(code, made.files_changed[:_FILES]))
    read = ", ".join(map(code, made.files_read))
    return document(
        f"# Handover: {plain(made.title)}",
        plain(", ".join(about)) + ".",
        f"## Goal\n{plain(made.goal, 1000)}",
        section("## State", map(plain, made.state)),
        section("## Open steps", map(_line, made.open_steps)),
        section("## Work so far", work_done),
        section("## Decisions", map(_line, made.decisions)),
        section("## Tried and failed", map(plain, made.failures)),
        section(
            "## Files",
            (
                changed and f"Changed: {changed}" + f" and {unlisted} more" * (unlisted > 0),
                read and f"Read: {read}",
            ),
        ),
        section("## Commands that worked", map(code, made.commands)),
        "`memlog show ID` gives a record in full."
        + (resume and f" {code(resume)} reopens the session on its own machine."),
    )


def _line(item: Item) -> str:
    told = " — ".join(plain(text, 600) for text in (item.text, item.detail) if text)
    return f"{told} (#{item.id})"


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
