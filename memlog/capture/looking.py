"""Recording what git shows in a checkout, when a session starts or a turn ends there."""

import sqlite3
from collections.abc import Iterator

from memlog import clock
from memlog.capture import checkouts, due
from memlog.capture.gate import open_gate
from memlog.events import (
    BranchEnded,
    CommitSeen,
    Event,
    Place,
    SessionExcluded,
    ToolCalled,
    new_event,
)
from memlog.home import Home
from memlog.log.store import EventLog
from memlog.places import observe
from memlog.projections.records import hidden_keys
from memlog.projections.store import open_tables
from memlog.projections.tables import pieces, projects
from memlog.session.model import Piece, Turn
from memlog.session.settling import TRUNKS

_PIECES = 60  # the latest, whose branches are looked at
_SESSIONS = 4  # the latest in a checkout, whose work a commit may be
_SLACK = 2 * clock.SECOND  # git counts in whole seconds
_CALL = 10 * clock.MINUTE  # the longest that one runs on after its commit


def look_where_due(home: Home) -> int:
    """The tables must be current. Returns how many events it added."""
    return sum(look(home, folder) for folder in due.take(home))


def look(home: Home, folder: str) -> int:
    if not ((place := observe(folder)) and place.git_dir):
        return 0
    with open_tables(home.tables) as db, EventLog(home) as log:
        project = projects.project_of(db, place)
        latest = pieces.latest(db, project.id, limit=_PIECES) if project else []
        turns = {
            id_: pieces.turns_of(db, id_) for id_ in dict.fromkeys(p.session_id for p in latest)
        }
        # Another clone, or another machine, has branches of its own.
        here = [
            t
            for each in turns.values()
            for t in each
            if t.place and t.place.git_dir == place.git_dir
        ]
        ours = [piece for piece in latest if piece.id in {turn.id for turn in here}]
        events = [*_commits(db, log, place, here), *_endings(db, place, ours)]
    with open_gate(home) as gate:
        return gate.capture(events)


def _commits(
    db: sqlite3.Connection, log: EventLog, place: Place, turns: list[Turn]
) -> Iterator[Event]:
    """Each belongs to the last turn that changed its files, or else to the one that was running."""
    own = [
        turn for turn in turns if turn.place and turn.place.root == place.root and not turn.undone
    ]
    sessions = list(dict.fromkeys(turn.session_id for turn in own))[:_SESSIONS]
    own = sorted(
        (turn for turn in own if turn.session_id in sessions), key=lambda turn: -turn.first_at
    )
    known = {commit.subject for turn in turns for commit in turn.commits}
    for branch in dict.fromkeys(turn.branch for turn in own):
        there = [turn for turn in own if turn.branch == branch]
        for made in checkouts.commits_since(place.root, branch, there[-1].first_at):
            begun = [turn for turn in there if turn.first_at <= made.at + _SLACK]
            running = (turn for turn in begun if turn.calls and made.at <= turn.last_at)
            # What a turn changed before its own last commit can't be in a later one.
            changed = (t for t in begun if not t.ends_committed or made.at <= t.last_at)
            owner = next((t for t in changed if not made.files.isdisjoint(t.files_changed)), None)
            owner = owner or next(running, None)
            if (
                owner
                and made.subject not in known
                and not _may_be_kept_out(db, log, owner, made.at)
            ):
                yield Event(
                    key=f"git:{made.hash}",
                    at=made.at,
                    agent=owner.agent,
                    session=owner.session_id,
                    place=place,
                    body=CommitSeen(inputs=owner.keys, hash=made.hash, subject=made.subject),
                )


def _may_be_kept_out(db: sqlite3.Connection, log: EventLog, owner: Turn, at: int) -> bool:
    """Whether a call that is forgotten may have made the commit, or a session off the record."""
    calls = log.outlines(kinds=[ToolCalled], keys=hidden_keys(db), since=at, until=at + _CALL)
    marks = log.outlines(kinds=[SessionExcluded], since=owner.first_at, until=at + _SLACK)
    return any(calls) or any(marks)


def _endings(db: sqlite3.Connection, place: Place, latest: list[Piece]) -> Iterator[Event]:
    branches = None
    for name in dict.fromkeys(piece.branch for piece in latest if piece.branch not in TRUNKS):
        there = [piece for piece in latest if piece.branch == name]
        before = pieces.ending_of(db, there[0].project_id, name)
        branches = branches or checkouts.Refs(place.root)
        if before and branches.tip(name) in (before.tip, ""):
            continue  # nothing has happened to it since
        commits = [
            commit.hash for piece in reversed(there) for commit in piece.commits if commit.hash
        ]
        if fate := branches.fate(name, commits):
            ended = BranchEnded(branch=name, merged=fate.merged, tip=fate.tip)
            yield new_event(ended, session=there[0].session_id, place=place)
