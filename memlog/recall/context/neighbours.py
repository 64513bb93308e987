"""Another running session's change to the file that this one has just changed."""

import os
from collections.abc import Iterator

from memlog import clock
from memlog.capture.checkouts import Refs
from memlog.events import ToolCalled
from memlog.places import git
from memlog.projections.tables import observations, pieces, sessions
from memlog.recall.context.lines import ToldLine
from memlog.recall.context.situation import Situation
from memlog.recall.records.framing import inert
from memlog.session.calls.paths import is_scratch, relative
from memlog.session.model import Piece


def for_edit(situation: Situation, call: ToolCalled) -> Iterator[ToldLine]:
    db, now = situation.db, clock.now()
    paths = [relative(edit.path, situation.place) for edit in call.edits]
    paths = [path for path in paths if not (is_scratch(path) or os.path.isabs(path))]
    own = sessions.by_id(db, situation.session) if paths else None
    for other in sessions.live(db, now) if paths and situation.project else ():
        session = other["sdk_session_id"]
        if session in (situation.session, own and own["continues"]):
            continue
        for path, edit in observations.last_edits(db, session, situation.project_id, paths).items():
            topic = f"{path} in {session}"
            piece = pieces.containing(db, session, edit["prompt_number"])
            if (
                piece
                and topic not in situation.topics
                and _is_outstanding(situation, piece, path, edit["at"])
            ):
                where = f" on branch {inert(piece.branch, 80)}" if piece.branch else ""
                when = clock.age(edit["at"]).replace("now", "just now")
                text = (
                    f"- A running {inert(other['agent'], 30)} session changed {inert(path)}{where} "
                    f"{when}, and that isn't merged. Its work: {inert(piece.title)} (#{piece.id})"
                )
                yield ToldLine(text, (piece.id,), topic)


def _is_outstanding(situation: Situation, piece: Piece, path: str, at: int) -> bool:
    """Unless the change has been merged, taken back, or left with its worktree or branch."""
    turn = next(
        each for each in pieces.turns_of(situation.db, piece.session_id) if each.id == piece.id
    )
    theirs = (turn.place.root or turn.place.path) if turn.place else ""
    if not os.path.isdir(theirs) or pieces.has_ended(
        situation.db, piece.project_id, piece.branch, at
    ):
        return False
    file = f":(literal){path}"
    if git(theirs, "status", "--porcelain", "--", file):
        return True
    tip = f"refs/heads/{piece.branch}" if piece.branch else "HEAD"
    if commits := git(
        theirs, "rev-list", "-1", f"--since=@{at // clock.SECOND - 2}", tip, "--", file
    ):
        is_here = git(situation.checkout, "merge-base", commits[0], "HEAD") == commits
        return not (is_here or Refs(theirs).fate(piece.branch, commits))
    there = os.path.join(theirs, path)
    is_untouched = (
        not os.path.exists(there) or os.stat(there).st_mtime_ns // 1000 < at - clock.MINUTE
    )
    return is_untouched and not Refs(theirs).fate(piece.branch, [])
