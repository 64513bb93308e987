"""What a piece of work was and why, in the words of those who knew."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from memlog.projections.rules import Commit, PullRequest
from memlog.projections.rules.causes import reason_in
from memlog.projections.rules.planning import aim_of_compaction
from memlog.projections.rules.reading import Plan
from memlog.projections.rules.tickets import tickets_in, tickets_of_branch
from memlog.projections.rules.wording import whole
from memlog.projections.rules.words import share, topics
from memlog.projections.summaries.checking import failures, last_check
from memlog.projections.summaries.material import Turn
from memlog.projections.summaries.outcomes import changes_in, outcome_of
from memlog.projections.summaries.pieces import Piece, by_weight
from memlog.projections.summaries.steps import TRUNKS
from memlog.projections.summaries.work import Work
from memlog.text import one_line

_ASKED = 4000
_NAMES = 40  # of each file


def describe(piece: Piece, fallback_id: int, session: dict[str, Any]) -> Work:
    """`session` has the fields that all its pieces share."""
    turns = piece.turns
    commits = tuple(commit for turn in turns for commit in turn.commits)
    requests = merged_requests(_requests_of(piece))
    branch = _branch(piece, commits)
    title = one_line(_title(piece, commits, requests), 200)
    read = sum((turn.read for turn in turns), Counter[str]())
    subjects = (*(commit.subject for commit in commits), *(each.title for each in requests))
    tickets = [*tickets_of_branch(branch), *(key for turn in turns for key in turn.request.tickets)]
    return Work(
        **session,
        id=next((turn.id for turn in turns if turn.id), fallback_id),
        branch=branch,
        first_at=turns[0].at,
        last_at=turns[-1].last_at,
        first_prompt=turns[0].number,
        last_prompt=turns[-1].number,
        author="rules",
        title=title,
        asked="\n\n".join(turn.prompt for turn in turns if turn.prompt)[:_ASKED],
        outcome=outcome_of(piece, title, commits, requests),
        why=_why(piece, commits, requests),
        failures=failures(piece),
        check=last_check(piece),
        files_changed=by_weight(piece.changed),
        files_read=tuple(path for path in by_weight(read) if path not in piece.changed),
        names=_names(piece),
        commits=commits,
        pull_requests=requests,
        tickets=tuple(dict.fromkeys([*tickets, *tickets_in("\n".join(subjects))])),
    )


def merged_requests(handled: Iterable[PullRequest]) -> tuple[PullRequest, ...]:
    """Each once, with all that is known of it. One that isn't named is the one before."""
    known: list[PullRequest] = []
    for new in handled:
        old = next((each for each in reversed(known) if _is_same_request(new, each)), None)
        if old is None:
            known.append(new)
            continue
        said = {name: value for name in new.__struct_fields__ if (value := getattr(new, name))}
        said |= {"action": old.action} if new.action == "edited" else {}
        known[known.index(old)] = replace(old, **said | {"branch": old.branch or new.branch})
    return tuple(known)


def _is_same_request(new: PullRequest, old: PullRequest) -> bool:
    if new.number and old.number:
        return new.number == old.number
    return new.action != "opened" and (not new.branch or new.branch == old.branch)


def _requests_of(piece: Piece) -> Iterator[PullRequest]:
    """A pull request is opened from the branch that was last committed to, or is checked out."""
    committed_to = ""
    for call in piece.calls:
        committed_to = call.commits[-1].branch if call.commits else committed_to
        for each in call.pull_requests:
            head = committed_to or call.branch if each.action == "opened" else ""
            yield replace(each, branch=each.branch or head)


def _branch(piece: Piece, commits: Sequence[Commit]) -> str:
    """Where its changes went, though the session may have gone back to another branch since."""
    changing = [turn for turn in piece.turns if turn.changed] or piece.turns
    seen = [turn.branch for turn in piece.turns]
    for turn in changing:
        _, edited_on = turn.last_edit
        # Uncommitted edits go along to a new branch, but one goes back only when they are put away.
        back = (turn.branch, *TRUNKS) if edited_on else ()
        seen += [turn.branch, edited_on, *(r.branch for r in turn.closings if r.branch not in back)]
    seen += [commit.branch for commit in commits]
    return next(filter(None, reversed(seen)), "")


def _plans(piece: Piece) -> list[Plan]:
    given = [turn.request.plan for turn in piece.turns]
    made = [call.details.plan for call in piece.calls]
    return [plan for plan in (*given, *reversed(made)) if plan and plan.title]


def _title(piece: Piece, commits: Sequence[Commit], requests: Sequence[PullRequest]) -> str:
    turns = piece.turns
    asked = [turn.request for turn in turns if turn.request.title]
    shipped = topics(" ".join([*(c.subject for c in commits), *(r.title for r in requests)]))
    # Later in a session, a prompt may be a mere remark that led to the work.
    is_remark = (
        bool(asked and shipped and turns[0].number > 1) and share(asked[0].topics, shipped) < 0.3
    )
    if asked and asked[0].is_telling and not is_remark:
        return asked[0].title
    candidates = (
        *(each.title for each in requests),
        *(plan.title for plan in _plans(piece)),
        *(commit.subject for commit in commits),
        *(each.title for each in piece.documents if not any(t.changes_code for t in turns)),
        *(aim_of_compaction(turn.compaction) for turn in turns if turn.compaction),
        *(request.error for request in asked[:1] if not request.command),
        *(request.title for request in asked[:1] if not request.is_pasted and request.topics),
        *(request.title for request in asked if request.is_telling),
        *(whole([turn.closing.cause], 100) for turn in turns),
        *(request.title for request in asked),
        *(turn.closing.outcome for turn in turns),
        changes_in(piece.changed),
        *(call.title for call in piece.calls),
    )
    return next(filter(None, candidates), "")


def _why(piece: Piece, commits: Sequence[Commit], requests: Sequence[PullRequest]) -> str:
    last_change = max((turn.number for turn in piece.turns if turn.changed), default=None)

    def is_aside(turn: Turn) -> bool:
        return last_change is not None and turn.number > last_change

    candidates = (
        *(turn.closing.cause for turn in reversed(piece.unchallenged) if not is_aside(turn)),
        *(plan.aim for plan in _plans(piece)),
        *(reason_in(commit.body) for commit in commits),
        *(reason_in(request.body) for request in requests),
    )
    return next(filter(None, candidates), "")


def _names(piece: Piece) -> dict[str, tuple[str, ...]]:
    seen: dict[str, dict[str, None]] = {}
    for path, names in (each for turn in piece.turns for each in turn.names):
        seen.setdefault(path, {}).update(dict.fromkeys(names))
    return {path: tuple(names)[:_NAMES] for path, names in seen.items()}
